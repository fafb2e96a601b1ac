/* Every skill that a revocation bears on, and what has become of each. */
#ifndef REWIND_CLOSURE_H
#define REWIND_CLOSURE_H

#include "agent/rewind/plan.h"
#include "agent/taint/inquest.h"

enum fate {
	FATE_QUARANTINED,
	FATE_NOT_BLOCKED, /* it should be */
	FATE_UNRESOLVED,
	FATE_UNCHECKED, /* evidence on it could not be read */
	FATE_WAIVED,
	FATE_RELEASED,
	FATE_LISTED, /* it would be quarantined, were the mode not forensic */
	FATE_PAST,   /* it no longer holds the source, or is gone */
	FATES
};

/* It borrows nothing, and so outlasts the store that it was read from. */
struct member {
	struct version latest;
	struct taint taint; /* of the latest, or of the one in quarantine */
	enum fate fate;
	bool cleared; /* it is in quarantine, and replays left no ground for it
		       */
	char *error;  /* why it is not blocked, or not released */
	json_object *descent; /* of answer_descendant(), or NULL */
};

struct closure {
	struct member *v;
	size_t n, cap;
};

/* With `search`, the text of every skill is matched against the remnants. */
void closure_find(struct closure *c, struct inquest *q,
		  const struct revocation *r, bool search);
void closure_release(struct closure *c);

/* Calls inquest_sight() for each skill in service or in quarantine. */
void closure_sight(struct inquest *q);

/* Takes in what an operation did, or would do. */
void closure_apply(struct closure *c, const struct operation *op);

/* Sets "skills", and a list of names for each fate but the last. */
void answer_closure(json_object *o, const struct closure *c);

#endif
