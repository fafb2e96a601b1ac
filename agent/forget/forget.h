/* Works out what `forget` would erase. It changes nothing. */
#ifndef FORGET_FORGET_H
#define FORGET_FORGET_H

#include "agent/store/rewrite.h"
#include "agent/store/version.h"

/* A secret, or else a skill, which may be narrowed to a version and a file. */
struct forget_target {
	struct span secret;
	int64_t skill, version; /* 0 for every version */
	const char *file;
};

/* An entry that refers to a blob. The names are NULL if they do not apply. */
struct blob_holder {
	int64_t seq, version;
	char *skill, *file;
};

/* A blob that the target covers. */
struct forget_blob {
	struct digest hash;
	VEC(struct blob_holder) holders; /* oldest first */
	bool shared;	/* with a version that was not asked for */
	bool structure; /* a tree or a line map, which the record needs */
	enum forget_action { FORGET_SKIP, FORGET_ERASE, FORGET_KEEP } action;
};

/* A copy of runtime data that is to be erased. */
struct forget_copy {
	int64_t skill;
	char *name, *file;
};

/* A place where the content remains, beyond the reach of `forget`. */
struct forget_remainder {
	enum remains_in {
		REMAINS_IN_SKILL,
		REMAINS_IN_QUARANTINE,
		REMAINS_IN_BACKUP,
		REMAINS_IN_ENTRY,
		REMAINS_IN_TREE,
		REMAINS_IN_TABLE,
		REMAINS_UNKNOWN, /* the place could not be read */
		/* Only for a locator: */
		REMAINS_IN_FORMAT_1,
		REMAINS_IN_REVOCATION,
		REMAINS_IN_USE,
		REMAINS_IN_CONTENT,
		REMAINS_IN_DAMAGE,
		REMAINS_RECORDED_AGAIN,
	} where;
	char *place;
};

/* Owns its contents, which never include the secret. */
struct forget_plan {
	VEC(struct forget_blob *) blobs;
	VEC(struct forget_copy) copies;
	VEC(int64_t) fingerprints;
	/* For a locator: what holds it, and each way in which it is spelled. */
	struct seqs entries;
	struct strings tables, locators;
	bool more_below; /* pages under it are on record, and stay */
	VEC(struct forget_remainder) remains;
};

/* Start from a zeroed plan, and release it either way. */
int forget_plan(struct forget_plan *plan, struct store *s,
		const struct forget_target *target);
void forget_plan_release(struct forget_plan *plan);

#endif
