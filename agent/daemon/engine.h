/*
 * The engine: one turn of recording after another, each a transaction.
 *
 * The watcher runs it for ever. A command that finds no watcher runs it until
 * it has caught up.
 */
#ifndef DAEMON_ENGINE_H
#define DAEMON_ENGINE_H

#include "agent/attribute/bursts.h"
#include "agent/attribute/reviewer.h"
#include "agent/enforce/enforcer.h"
#include "agent/notice/judger.h"
#include "agent/pack/upkeep.h"
#include "agent/search/indexer.h"
#include "agent/watch/tracker.h"
#include "agent/watch/transcript_watch.h"
#include "agent/watch/watches.h"
#include "scanner/base/error.h"

#define READING_HISTORY "reading past sessions"

/*
 * What a barrier waits for. All but UPTO_FED wait for the changes that raised
 * events. Small reviews are given a moment, as reviewer_worth_waiting() says.
 */
enum barrier_extent {
	UPTO_FED,      /* small reviews of what is in the record already */
	UPTO_SKILLS,   /* only the changes */
	UPTO_NOTICE,   /* small reviews, as far as a hook has the time */
	UPTO_SESSIONS, /* small reviews, live transcripts, a moment's history */
	UPTO_REVIEWS,  /* the attribution of every version */
	UPTO_ALL,      /* all attributions, history, a rescan */
};

/* Passed once every change made before it was set is in the record. */
struct barrier {
	enum { BARRIER_WAITING, BARRIER_PASSED, BARRIER_FAILED } state;
	enum barrier_extent upto;
	uint64_t turn; /* it waits for what was noticed by this turn */
	int64_t history_until, review_until; /* by the steady clock */
	bool sessions_read, recorded;	     /* the stages that it has passed */
	int64_t head;	   /* of the chain, once the changes were recorded */
	bool enforcing;	   /* it has yet to wait for the enforcer, after the
			      reviews */
	int64_t reviewed;  /* when that wait began, by the steady clock */
	bool wants_upkeep; /* last come filters, the index and the judger */
	bool judging;	   /* only that wait is left */
};

struct engine {
	struct recorder recorder;
	struct watches watches;
	struct tracker tracker;
	struct transcript_watch transcripts;
	struct bursts bursts;
	struct reviewer reviewer;
	struct enforcer enforcer; /* only a watcher's does anything */
	struct judger judger;
	struct indexer indexer;
	struct pack_upkeep packs;
	VEC(struct barrier *) barriers;
	struct turn_clock now;
	struct error failure; /* of the last barrier or commit that failed */
	bool watching;
	bool loaded;	   /* false at first, and after a failure */
	bool stop_noted;   /* the time without a watcher has its gap entry */
	bool catching_up;  /* the scans of a rescan are under way */
	bool change_ended; /* a feed, a job or `sync` has ended a change */
	bool indexed;	   /* the phrase index is up to date */
	bool paused;	   /* by a signal, since events were last read */
	size_t recorded;   /* versions, as of the last commit */
	size_t surveyed;   /* versions, as far as `packs` has been told */
	int64_t started;
	int64_t last_scan; /* META_LAST_SCAN, when the engine was loaded */
	/* By the steady clock: */
	int64_t next_poll, next_rescan, next_try, review_by;
	int64_t drained; /* when events were last read */
	int64_t woken;	 /* when the last wait that had to sleep ended */
};

/*
 * The caller holds the store's lock. Close `e` even if this fails, and never
 * move it.
 */
int engine_open(struct engine *e, const struct settings *settings,
		bool watching);
void engine_close(struct engine *e);

/* Returns -1 if the store failed. A later turn retries, and loses nothing. */
int engine_turn(struct engine *e);

/* Waits up to `timeout` ms for an event, a worker, or `fd` to be readable. */
void engine_wait(struct engine *e, int fd, int timeout);

/* Milliseconds until the next turn is due, if no event comes first. */
int engine_timeout(const struct engine *e);

/*
 * The skills' mirror as of the last turn, or NULL if some changes are known not
 * to have reached it. Its tick never goes back.
 */
const struct mirror *engine_mirror(const struct engine *e);

void engine_set_barrier(struct engine *e, struct barrier *b,
			enum barrier_extent upto);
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
void engine_check_disk(struct engine *e); /* reads events, and walks */
int engine_commit(struct engine *e);

#endif
