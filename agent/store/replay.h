/* The chain's replay entries, which regrade the inferred links of a version. */
#ifndef STORE_REPLAY_H
#define STORE_REPLAY_H

#include "agent/store/chain.h"
#include "scanner/base/table.h"
#include "scanner/match/origin.h"

/* Appends an entry with this body, unless the version's last is the same. */
void replay_put(struct store *s, int64_t skill, int64_t version,
		json_object *body);

/* The grades that replays have given to the inferred links of one version. */
struct regrades {
	struct table lines;
};

void regrades_get(struct store *s, int64_t skill, int64_t version,
		  struct regrades *out);
void regrades_release(struct regrades *r);

/* The evidence of an inferred link from a source's address to a line. */
enum evidence regrade_of(const struct regrades *r, const char *address,
			 size_t file, size_t line);

/* Does the outcome of a later replay replace that of an earlier one? */
bool regrade_replaces(enum evidence later, enum evidence earlier);

#endif
