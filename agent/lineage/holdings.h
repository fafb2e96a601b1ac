/*
 * The skills that are a part of a source: those of its packs, and the other
 * copies of a skill. They are looked up each time, since more may come after a
 * source has been revoked.
 */
#ifndef LINEAGE_HOLDINGS_H
#define LINEAGE_HOLDINGS_H

#include "agent/store/pack.h"

struct holding {
	int64_t skill, first, last; /* `last` is INT64_MAX while it lasts */
};

/* By skill. All zeros is empty, and free(h.v) releases it. */
struct holdings {
	struct holding *v;
	size_t n, cap;
};

typedef bool pack_test(const void *context, const struct pack *p);

/* Adds the skills of each pack that passes the test. */
void holdings_add_packs(struct holdings *h, struct store *s, pack_test *test,
			const void *context);

/* Adds the other copies of a skill. */
void holdings_add_copies(struct holdings *h, struct store *s, int64_t skill);

/* Adds all the versions of a skill. */
void holdings_add_skill(struct holdings *h, struct store *s, int64_t skill);

/* Call it after adding, and before asking. */
void holdings_sort(struct holdings *h);

/* A `version` of INT64_MAX asks about the skill as it is and will be. */
bool holdings_have(const struct holdings *h, int64_t skill, int64_t version);

#endif
