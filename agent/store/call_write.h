/*
 * Where tool calls meet versions. A claim says that a call may have written a
 * path; a touch says that a version changed it. Either may come first. Paths
 * are keyed hashes here, since they are a command's arguments.
 */
#ifndef STORE_CALL_WRITE_H
#define STORE_CALL_WRITE_H

#include "agent/store/session.h"
#include "scanner/base/clock.h"

/* The kernel stamps files by a clock that lags by up to one tick. */
#define CLOCK_TICK 10

/* A record stamped when it is flushed can be this much later than the write. */
#define LATE_RECORD SECOND

/*
 * A longer call has mostly been waiting, for approval or in the background.
 * Only its end is taken as a time when it wrote.
 */
#define BRIEF_CALL MINUTE

/* How long a call with no result yet is taken to be running. */
#define CALL_MAX (10 * MINUTE)

/*
 * A transcript written in a container or a virtual machine may go by another
 * clock. Then what counts is when the record arrived, give or take this.
 */
#define ARRIVAL (2 * SECOND)

/* A record that arrives further than this from its stamp is of that kind. */
#define CLOCK_SKEW MINUTE

enum call_write_flag {
	CALL_WRITE_WHOLE = 1,	/* as in struct target */
	CALL_WRITE_LITERAL = 2, /* likewise */
	CALL_WRITE_DECLARED =
		4, /* by the feed: about one write, which is over */
	CALL_WRITE_TEXTLESS = 8, /* this and the rest, as in struct target */
	CALL_WRITE_FOLDER = 16,
	CALL_WRITE_GUESS = 32,
	CALL_WRITE_CUT = 64, /* as in struct action */
};

struct call_write {
	int64_t id, session, call, target;
	enum scope scope;
	unsigned flags;
	struct places from;
	int64_t fingerprint; /* of the call's own text */
	struct position at;
	int64_t upto;		/* the last source read before the call */
	int64_t started, ended; /* NEVER while it runs */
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
 * A repeat keeps what the model had read when it composed the call. One with an
 * earlier stamp shows that the first record overtook others, and adds what was
 * read by then. The first start is kept, unless the call is only now approved.
 */
void call_write_put(struct store *s, const struct call_write *c, bool approved);
void call_writes_end(struct store *s, int64_t session, int64_t call,
		     int64_t time, int64_t arrived);
void call_writes_remove(struct store *s, int64_t session, int64_t call);

/* False if the call is gone, or its end or its use differs from `was`. */
bool call_write_set_used(struct store *s, const struct call_write *was,
			 int64_t seq);

/* Each adds to the list. */
void call_writes_of_call(struct store *s, int64_t session, int64_t call,
			 struct call_writes *out);

/*
 * The newest on a path that ended after `time` or arrived near `near`. Returns
 * true if there were more.
 */
bool call_writes_on(struct store *s, int64_t target, int64_t time, int64_t near,
		    int64_t within, struct call_writes *out);

/* The session's writes to a path, newest first. */
void call_writes_latest(struct store *s, int64_t session, int64_t target,
			struct call_writes *out);

/* Those in which the session spelled out its text, oldest first. */
void call_writes_literal(struct store *s, int64_t session,
			 struct call_writes *out);

void changed_path_put(struct store *s, int64_t target, int64_t written,
		      int64_t seq);

/* Forgets those of the versions that were recorded before `time`. */
void changed_paths_expire(struct store *s, int64_t time);

/* The queue of version entries whose writer is to be worked out, or again. */
void review_add(struct store *s, int64_t seq);

/* Adds those that changed a path between two times, or first after them. */
void review_changed_paths(struct store *s, int64_t target, int64_t from,
			  int64_t to);

/* Adds those that the session's calls from `time` on have explained. */
void review_session(struct store *s, int64_t session, int64_t time);
bool review_waiting(struct store *s);

/* Does the version in this entry await attribution? */
bool review_pending(struct store *s, int64_t seq);

/* Removes and returns the newest, or 0. */
int64_t review_take(struct store *s);

#endif
