/* The sessions that ran with a revoked source. */
#ifndef ACCOUNT_EXPOSED_H
#define ACCOUNT_EXPOSED_H

#include "agent/revoke/affected.h"
#include "agent/uses/history.h"

/* Surest first. */
enum certainty {
	CERTAINTY_SEEN,	    /* its transcript or its feed shows it */
	CERTAINTY_INFERRED, /* its harness loads the text without a call */
	CERTAINTY_POSSIBLE, /* the item may not have held the source then */
	CERTAINTIES
};

const char *certainty_name(enum certainty certainty);

/* The surest way in which one session met the source. Owns its strings. */
struct exposure {
	char *harness, *session;
	char *project; /* or NULL */
	int64_t time;
	const char *how; /* a constant; see skilltrail-json(5) */
	enum certainty certainty;
	bool proven; /* that the item holds the source */
	/* Both are NULL if the session read the source itself. */
	char *name, *path;
	enum item_kind kind;
	int64_t version; /* that holds the source, or 0 */
};

/* It borrows nothing. All zeros is empty. */
struct exposed {
	bool sought;
	VEC(struct exposure) sessions; /* the surest first, and then by time */
	struct session_history history;
};

void exposed_find(struct exposed *out, const struct settings *settings,
		  struct revoke_check *c, const struct affected *affected);
void exposed_release(struct exposed *e);

/* Sets "exposed" and "session_history". */
void exposed_encode(json_object *o, const struct exposed *e);

#endif
