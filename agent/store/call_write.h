/*
 * Call writes and changed paths: where tool calls meet versions.
 *
 * A call write says that a call may have written a path; a changed path says
 * that a version changed it. Either may be stored first. Paths are stored as
 * keyed hashes, called targets, since they are a command's arguments.
 */
#ifndef STORE_CALL_WRITE_H
#define STORE_CALL_WRITE_H

#include "agent/store/review_queue.h"
#include "agent/store/session.h"
#include "scanner/base/clock.h"

/* The kernel stamps files by a clock that lags by up to one tick. */
#define CLOCK_TICK 10

/* A record stamped when it is flushed can be this much later than the write. */
#define LATE_RECORD SECOND

/*
 * A call longer than this has mostly been waiting, for approval or in the
 * background. Only its end is taken as a time when it wrote.
 */
#define BRIEF_CALL MINUTE

/* How long a call with no result yet is taken to be running. */
#define CALL_MAX (10 * MINUTE)

/*
 * A transcript written in a container or a virtual machine may use another
 * clock. Its records are then timed by their arrival, give or take this.
 */
#define ARRIVAL_SLACK (2 * SECOND)

/* A record that arrives further than this from its stamp uses another clock. */
#define CLOCK_SKEW MINUTE

enum call_write_flag {
	CALL_WRITE_REPLACES = 1, /* it replaces the file's content */
	CALL_WRITE_LITERAL = 2,	 /* it adds only what the call spells out */
	CALL_WRITE_DECLARED = 4, /* the feed reported this finished write */
	CALL_WRITE_TEXTLESS = 8, /* it adds no text, as with rm and chmod */
	CALL_WRITE_FOLDER = 16,	 /* it makes a folder and all within */
	CALL_WRITE_GUESS = 32,	 /* it might put a new skill below the path */
	CALL_WRITE_CUT = 64,	 /* a limit was met, so the call may do more */
	CALL_WRITE_CHECKOUT = 128,   /* git brings text that others wrote */
	CALL_WRITE_COPIED = 256,     /* a fork repeats another session's call */
	CALL_WRITE_BACKGROUND = 512, /* a review of the session made it */
	CALL_WRITE_MOVES = 1024, /* it renames a file or folder to the path */
};

struct call_write {
	int64_t id, session, call, target;
	enum scope scope;
	unsigned flags;
	struct places from;  /* what was piped or copied into the path */
	int64_t fingerprint; /* of the call's own text */
	struct transcript_position at;
	int64_t last_source;	/* the last source read before the call */
	int64_t started, ended; /* `ended` is NEVER while the call runs */
	int64_t arrived; /* when its transcript was written, by our clock */
	int64_t used;	 /* the entry of a version that it explains */
};

struct call_writes {
	struct call_write *v;
	size_t n, cap;
};

bool call_write_is_off_clock(const struct call_write *c);
void call_writes_release(struct call_writes *list);

/*
 * Storing a call write again keeps `last_source`, what the model had read when
 * it composed the call. A repeat with an earlier stamp shows that the first
 * record overtook others, and extends `last_source` to what was read by that
 * stamp. The first start is kept, unless the call is only now `approved`.
 */
void call_write_put(struct store *s, const struct call_write *c, bool approved);
void call_writes_end(struct store *s, int64_t session, int64_t call,
		     int64_t time, int64_t arrived);
void call_writes_remove(struct store *s, int64_t session, int64_t call);
void call_write_set_copied(struct store *s, int64_t id);

/* False if the call is gone, or its `ended` or `used` differs from `was`. */
bool call_write_set_used(struct store *s, const struct call_write *was,
			 int64_t seq);

/* These five append to `out`. */
void call_writes_of_call(struct store *s, int64_t session, int64_t call,
			 struct call_writes *out);

/* Other sessions' writes with the call, target and end of `c`, less copies. */
void call_writes_twins(struct store *s, const struct call_write *c,
		       struct call_writes *out);

/*
 * The newest writes to a path that ended after `time`, or that use another
 * clock and arrived `within` of `near`. Returns true if some were left out.
 * Copies are never among them: neither one with CALL_WRITE_COPIED, nor a call
 * that the session's parent made with the same id and text.
 */
bool call_writes_on_path(struct store *s, int64_t target, int64_t time,
			 int64_t near, int64_t within, struct call_writes *out);

/* The session's writes to a path, newest first. */
void call_writes_latest(struct store *s, int64_t session, int64_t target,
			struct call_writes *out);

/* The session's writes with CALL_WRITE_LITERAL, oldest first. */
void call_writes_literal(struct store *s, int64_t session,
			 struct call_writes *out);

/* Returns whether it is new. */
bool changed_path_put(struct store *s, int64_t target, int64_t written,
		      int64_t seq);

/* Drops the changed paths of the versions recorded before `time`. */
void changed_paths_expire(struct store *s, int64_t time);

/*
 * Queues for review the versions that changed a path between two times, and the
 * first to change it after them.
 */
void review_changed_paths(struct store *s, int64_t target, int64_t from,
			  int64_t to);

/* Queues the versions that the session's calls from `time` on explain. */
void review_session(struct store *s, int64_t session, int64_t time);

#endif
