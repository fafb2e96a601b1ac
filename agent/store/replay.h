/* The chain's replay entries, which regrade the inferred links of a version. */
#ifndef STORE_REPLAY_H
#define STORE_REPLAY_H

#include "agent/store/chain.h"
#include "scanner/base/table.h"
#include "scanner/match/origin.h"

/* Appends an entry with this body, unless the version's last is the same. */
void replay_put(struct store *s, int64_t skill, int64_t version,
		json_object *body);

/* The outcome of one replay, as its entry has it. Owns its strings. */
struct replay_entry {
	int64_t seq, time;
	char *by, *why, *cause;
	enum evidence evidence;
	int64_t pairs, present, withheld;
	struct strings missing;
};

struct replay_entries {
	struct replay_entry *v;
	size_t n, cap;
};

/* Adds the replays of a version's link to an address, oldest first. */
void replay_entries_get(struct store *s, int64_t skill, int64_t version,
			const char *address, struct replay_entries *out);
void replay_entries_release(struct replay_entries *list);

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
