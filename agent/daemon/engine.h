/*
 * One turn of recording after another, each a transaction. The watcher runs it
 * for ever; a command that finds no watcher runs it until it has caught up.
 */
#ifndef DAEMON_ENGINE_H
#define DAEMON_ENGINE_H

#include "agent/attribute/bursts.h"
#include "agent/attribute/reviewer.h"
#include "agent/watch/tracker.h"
#include "agent/watch/transcript_watch.h"
#include "agent/watch/watches.h"
#include "scanner/base/error.h"

#define READING_HISTORY "reading past sessions"

/*
 * What a barrier waits for. All but the first wait for the changes that raised
 * events. Small reviews are given a moment, as reviewer_worth_waiting() says.
 */
enum extent {
	UPTO_FED,      /* small reviews of what is in the record already */
	UPTO_SKILLS,   /* nothing more */
	UPTO_NEWS,     /* small reviews, as far as a hook has the time */
	UPTO_SESSIONS, /* those, live transcripts, and history for a moment */
	UPTO_REVIEWS,  /* the attribution of every version */
	UPTO_ALL,      /* that, all of history, and a rescan */
};

/* Passed once every change made before it was set is in the record. */
struct barrier {
	enum { BARRIER_WAITING, BARRIER_PASSED, BARRIER_FAILED } state;
	enum extent upto;
	uint64_t turn;
	int64_t patience, review_patience; /* as steady times */
	bool sessions_read, recorded;
	int64_t head; /* of the chain, once the changes were recorded */
};

struct engine {
	struct recorder recorder;
	struct watches watches;
	struct tracker tracker;
	struct transcript_watch transcript_watch;
	struct bursts bursts;
	struct reviewer reviewer;
	VEC(struct barrier *) barriers;
	struct turn_clock now;
	struct error failure; /* of the last barrier or commit that failed */
	bool watching;
	bool loaded;	  /* false at first, and after a failure */
	bool shown_stop;  /* the time without a watcher is in the chain */
	bool catching_up; /* a rescan's looks are under way */
	bool declared;	  /* a command has finished a change, and said so */
	bool paused;	  /* by a signal, since events were last read */
	size_t recorded;  /* versions, as of the last commit */
	int64_t started;
	int64_t looked; /* as it was then */
	/* By the steady clock: */
	int64_t next_poll, next_rescan, next_try, review_by;
	int64_t drained; /* when events were last read */
	int64_t woken;	 /* when a wait that began with no events ended */
};

/* For the holder of the lock. Close it either way, and do not move it. */
int engine_open(struct engine *e, const struct settings *settings,
		bool watching);
void engine_close(struct engine *e);

/* Hands free memory back to the system, before a long wait. */
void engine_rest(void);

/* Returns -1 if the store failed. It tries again later, and loses nothing. */
int engine_turn(struct engine *e);

/* Waits so many milliseconds for an event, a worker, or `fd` to be readable. */
void engine_wait(struct engine *e, int fd, int timeout);

/* Milliseconds until the next turn is due, if no event comes first. */
int engine_timeout(const struct engine *e);

/*
 * The skills' mirror as of the last turn, or NULL if some changes are known not
 * to have reached it. Its tick never goes back.
 */
const struct mirror *engine_mirror(const struct engine *e);

void engine_set_barrier(struct engine *e, struct barrier *b, enum extent upto);
void engine_clear_barrier(struct engine *e, const struct barrier *b);

/* Takes turns until a barrier that has been set is passed, or has failed. */
int engine_pass(struct engine *e, struct barrier *b);

/*
 * Records what is still settling, and leaves unread sessions for next time. A
 * watcher also leaves a backlog of reviews.
 */
int engine_finish(struct engine *e);

/* The parts of a turn, for work that has to be done inside one. */
void engine_begin(struct engine *e);
void engine_look_around(struct engine *e);
int engine_commit(struct engine *e);

#endif
