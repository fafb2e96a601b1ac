/*
 * Reads installers' records. Anyone can edit one, so what it says is a claim.
 * A bad record is not ours to refuse, and nothing here raises an error.
 */
#ifndef PACK_CLAIM_H
#define PACK_CLAIM_H

#include "scanner/base/table.h"
#include "scanner/pack/record_rule.h"

/* Entries of one record beyond this many are not read. */
#define CLAIMS_MAX 5000

/* One entry of a record. Owns its strings, and any but `record` may be NULL. */
struct claim {
	const struct record_rule *rule;
	char *record;
	char *name, *market, *scope;
	char *source, *market_source; /* as scanner/pack/source.h has them */
	struct strings also;	      /* other sources that stand for it */
	char *revision, *commit, *ref;
	char *hash;	 /* of the one skill, as it was installed */
	char *stamp;	 /* changes whenever the installer writes the files */
	int64_t written; /* when it last did, or later */
	/* It claims every skill in a folder, or one at any of some globs. */
	char *folder, *versions; /* real paths */
	struct strings
		only; /* the parts of `folder` that count, unless all do */
	struct strings skill;
	char *upstream; /* the real folder that an update would copy */
};

struct record_fault {
	char *path, *cause;
};

/* All zeros is empty. */
struct claims {
	struct claim *v;
	size_t n, cap;
	VEC(struct record_fault) faults;
	struct table documents; /* by path, so that each is parsed once */
};

/* Does the record lie in the skill that it claims? */
bool claim_is_in_skill(const struct claim *c);

/* Does the claim take in a whole folder, and not one skill? */
bool claim_is_for_folder(const struct claim *c);

/* Does it leave out the skill at this path in its folder? */
bool claim_leaves_out(const struct claim *c, const char *path);

void claims_release(struct claims *c);

/* Could the record at this path not be read? */
bool claims_lack(const struct claims *c, const char *record);

/*
 * Adds the claims of the rule's records. `dir` is the project or the skill, or
 * NULL for a record with a fixed place. Each file that is consulted is passed
 * to file_deps_note().
 */
void claims_read(struct claims *c, const struct record_rule *rule,
		 const char *dir);

/* Adds the claims of a record that has been parsed. */
void claims_add(struct claims *c, const struct record_rule *rule,
		const char *record, const char *dir, json_object *root);

#endif
