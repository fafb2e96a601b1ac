/*
 * Where tool calls meet versions. A claim says that a call may have written a
 * path; a touch says that a version changed it. Either may come first. Paths
 * are keyed hashes here, since they are a command's arguments.
 */
#ifndef STORE_CLAIM_H
#define STORE_CLAIM_H

#include "agent/store/session.h"

enum claim_flag {
	CLAIM_WHOLE = 1,    /* as in struct target */
	CLAIM_LITERAL = 2,  /* likewise */
	CLAIM_DECLARED = 4, /* by the feed: about one write, which is over */
	CLAIM_TEXTLESS = 8, /* this and the rest, as in struct target */
	CLAIM_FOLDER = 16,
	CLAIM_GUESS = 32,
	CLAIM_CUT = 64, /* as in struct action */
};

struct claim {
	int64_t id, session, call, target;
	enum scope scope;
	unsigned flags;
	struct places from;
	int64_t print; /* of the call's own text */
	struct position at;
	int64_t upto;		/* the last source read before the call */
	int64_t started, ended; /* NEVER while it runs */
	int64_t arrived; /* when its transcript was written, by our clock */
	int64_t used;	 /* the entry of a version that it explains */
};

struct claims {
	struct claim *v;
	size_t n, cap;
};

void claims_release(struct claims *list);

/*
 * A repeat keeps what the model had read when it composed the call. One with an
 * earlier stamp shows that the first record overtook others, and adds what was
 * read by then. The first start is kept, unless the call is only now approved.
 */
void claim_put(struct store *s, const struct claim *c, bool approved);
void claims_end(struct store *s, int64_t session, int64_t call, int64_t time,
		int64_t arrived);
void claims_remove(struct store *s, int64_t session, int64_t call);

/* False if the call is gone, or its end or its use differs from `was`. */
bool claim_set_used(struct store *s, const struct claim *was, int64_t seq);

/* Each adds to the list. */
void claims_of_call(struct store *s, int64_t session, int64_t call,
		    struct claims *out);

/*
 * The newest on a path that ended after `time` or arrived near `near`. Returns
 * true if there were more.
 */
bool claims_on(struct store *s, int64_t target, int64_t time, int64_t near,
	       int64_t within, struct claims *out);

/* The session's writes to a path, newest first. */
void claims_latest(struct store *s, int64_t session, int64_t target,
		   struct claims *out);

/* Those in which the session spelled out its text, oldest first. */
void claims_literal(struct store *s, int64_t session, struct claims *out);

void touch_put(struct store *s, int64_t target, int64_t written, int64_t seq);

/* Forgets those of the versions that were recorded before `time`. */
void touches_expire(struct store *s, int64_t time);

/* The queue of version entries whose writer is to be worked out, or again. */
void review_add(struct store *s, int64_t seq);

/* Adds those that changed a path between two times, or first after them. */
void review_touches(struct store *s, int64_t target, int64_t from, int64_t to);

/* Adds those that the session's calls from `time` on have explained. */
void review_session(struct store *s, int64_t session, int64_t time);
bool review_waiting(struct store *s);

/* Does the version in this entry await attribution? */
bool review_pending(struct store *s, int64_t seq);

/* Removes and returns the newest, or 0. */
int64_t review_take(struct store *s);

#endif
