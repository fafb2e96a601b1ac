/* Every skill that a revocation bears on, and what has become of each. */
#ifndef REVOKE_AFFECTED_H
#define REVOKE_AFFECTED_H

#include "agent/change/plan.h"
#include "agent/revoke/check.h"

enum skill_outcome {
	SKILL_QUARANTINED,
	SKILL_CLEANED, /* a file that the source's lines were taken out of */
	SKILL_NOT_BLOCKED, /* although it should be */
	SKILL_UNRESOLVED,
	SKILL_UNCHECKED, /* evidence on it could not be read */
	SKILL_WAIVED,
	SKILL_RELEASED,
	SKILL_LISTED, /* only the forensic mode keeps it in service */
	SKILL_SPARED, /* see revoke_check_spares() */
	SKILL_PAST,   /* it no longer holds the source, or is gone */
	SKILL_OUTCOMES
};

/* It borrows nothing, and so outlasts the store that it was read from. */
struct affected_skill {
	struct version latest;
	struct taint taint; /* of the version in service or in quarantine */
	enum skill_outcome outcome;
	bool cleared; /* it is in quarantine, and replays rejected its links */
	char *error;  /* why it is not blocked, or not released */
	/* If it is a descendant, its best path from the source: */
	size_t hops;
	enum evidence evidence;
	json_object *path;  /* from descendant_describe_lines(), or NULL */
	json_object *route; /* its hops, which other skills share */
};

struct affected {
	struct affected_skill *v;
	size_t n, cap;
};

/* With `search`, every skill's files are searched for the revoked text. */
void affected_find(struct affected *out, struct revoke_check *c,
		   const struct revocation *r, bool search);
void affected_release(struct affected *list);

/* Calls revoke_check_link_similar() for each skill in service or quarantine. */
void affected_link_similar(struct revoke_check *c);

/* Updates the outcomes with what an operation did, or would do. */
void affected_apply(struct affected *list, const struct operation *op);

size_t affected_count(const struct affected *list, enum skill_outcome outcome);

/* NULL, or why the list may lack an item. `damaged` is of the record. */
const char *affected_blind_cause(const struct affected *list, bool damaged);

/*
 * Sets "skills", and a list of names for each outcome but SKILL_PAST. Of each
 * route, only the last `hops` are given.
 */
void affected_encode(json_object *o, const struct affected *list, size_t hops);

#endif
