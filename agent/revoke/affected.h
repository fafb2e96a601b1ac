/* Every skill that a revocation bears on, and what has become of each. */
#ifndef REVOKE_AFFECTED_H
#define REVOKE_AFFECTED_H

#include "agent/change/plan.h"
#include "agent/revoke/check.h"

enum skill_outcome {
	SKILL_OUTCOME_QUARANTINED,
	SKILL_OUTCOME_NOT_BLOCKED, /* it should be */
	SKILL_OUTCOME_UNRESOLVED,
	SKILL_OUTCOME_UNCHECKED, /* evidence on it could not be read */
	SKILL_OUTCOME_WAIVED,
	SKILL_OUTCOME_RELEASED,
	SKILL_OUTCOME_LISTED, /* only the forensic mode keeps it in service */
	SKILL_OUTCOME_PAST,   /* it no longer holds the source, or is gone */
	SKILL_OUTCOMES
};

/* It borrows nothing, and so outlasts the store that it was read from. */
struct affected_skill {
	struct version latest;
	struct taint taint; /* of the latest, or of the one in quarantine */
	enum skill_outcome outcome;
	bool cleared; /* it is in quarantine, and replays rejected its links */
	char *error;  /* why it is not blocked, or not released */
	/* If it is a descendant, its best path from the source: */
	size_t hops;
	enum evidence evidence;
	json_object *descent; /* encoded, as the lineage is closed; or NULL */
};

struct affected {
	struct affected_skill *v;
	size_t n, cap;
};

/* With `search`, the text of every skill is searched for the revoked text. */
void affected_find(struct affected *c, struct revoke_check *q,
		   const struct revocation *r, bool search);
void affected_release(struct affected *c);

/* Calls revoke_check_sight() for each skill in service or in quarantine. */
void affected_sight(struct revoke_check *q);

/* Takes in what an operation did, or would do. */
void affected_apply(struct affected *c, const struct operation *op);

size_t affected_count(const struct affected *c, enum skill_outcome outcome);

/* Sets "skills", and a list of names for each outcome but the last. */
void affected_encode(json_object *o, const struct affected *c);

#endif
