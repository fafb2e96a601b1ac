/* How to read each installer's record, from rules/packs.yaml. */
#ifndef PACK_RECORD_RULE_H
#define PACK_RECORD_RULE_H

#include "scanner/pack/template.h"

enum record_place { RECORD_FIXED, RECORD_IN_PROJECT, RECORD_IN_SKILL };

/* The keys of a rule whose values are templates. */
enum record_key {
	RECORD_NAME,
	RECORD_MARKET,
	RECORD_SCOPE,
	RECORD_SOURCE,
	RECORD_MARKET_SOURCE,
	RECORD_ALSO,
	RECORD_REVISION,
	RECORD_COMMIT,
	RECORD_REF,
	RECORD_HASH,
	RECORD_STAMP,
	RECORD_WRITTEN,
	RECORD_FOLDER,
	RECORD_ONLY,
	RECORD_VERSIONS,
	RECORD_UPSTREAM,
	RECORD_SKILL,
	RECORD_UNLESS,
	RECORD_KEYS
};

/* A further file that an entry leads to. */
struct record_join {
	char *name;
	struct pack_templates file, entry;
	char *entries; /* or NULL */
};

struct record_rule {
	char *installer;
	enum record_place place;
	struct pack_templates files;
	char *entries; /* NULL if the whole record is one entry */
	VEC(struct record_join) joins;
	struct pack_templates keys[RECORD_KEYS];
};

/* The user's rules come first. */
struct record_rules {
	struct record_rule *v;
	size_t n, cap;
	uint64_t hash; /* changes with the rules */
};

/* `user_dir` may be NULL. Release the rules either way. */
int record_rules_load(struct record_rules *rules, const char *user_dir);
void record_rules_release(struct record_rules *rules);

#endif
