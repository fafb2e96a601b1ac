/*
 * Keeps the chain's pack entries current, for the engine.
 *
 * Records and repositories are not watched. They are looked at after skills
 * have changed, and when a command asks.
 */
#ifndef PACK_UPKEEP_H
#define PACK_UPKEEP_H

#include "agent/store/coverage.h"
#include "agent/store/version.h"
#include "scanner/base/file_deps.h"
#include "scanner/pack/record_rule.h"

/* The cause of the coverage note for a record that cannot be read. */
#define COVERAGE_RECORD "record"

struct pack_upkeep {
	struct record_rules rules;
	struct store *store;
	struct file_deps deps; /* of the last survey */
	struct map unfinished; /* see struct pack_survey */
	struct coverage_notes faults;
	bool stale; /* a survey is needed, whatever `deps` say */
	/* By the steady clock: when skills last changed, and the next look. */
	int64_t changed, due;
};

/* Release `u` either way. */
int pack_upkeep_init(struct pack_upkeep *u, const char *rules_dir);
void pack_upkeep_release(struct pack_upkeep *u);

/* Call it in the first transaction, and again after one has failed. */
void pack_upkeep_load(struct pack_upkeep *u, struct store *s);

/* Says that versions were recorded. An installer's record may follow them. */
void pack_upkeep_changed(struct pack_upkeep *u, int64_t now);

/* Would a survey find anything new? If not, puts the next look off. */
bool pack_upkeep_needed(struct pack_upkeep *u, int64_t now);

/*
 * `skills` has the latest version of each skill on the disk. `hide` is the key
 * under strict privacy, or else NULL.
 */
void pack_upkeep_survey(struct pack_upkeep *u, const struct versions *skills,
			const struct digest *hide);

/* After `sync`, what an installer does next is another revision. */
void pack_upkeep_end_revisions(struct pack_upkeep *u);

#endif
