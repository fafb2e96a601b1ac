/*
 * The skills that are a part of a source: those of its packs, and the other
 * copies of a skill. They are looked up each time, since more may come after a
 * source has been revoked.
 */
#ifndef LINEAGE_PARTS_H
#define LINEAGE_PARTS_H

#include "agent/store/pack.h"

struct source_part {
	int64_t skill, first, last; /* `last` is INT64_MAX while it lasts */
};

/* By skill. All zeros is empty, and free(list.v) releases it. */
struct source_parts {
	struct source_part *v;
	size_t n, cap;
};

typedef bool pack_test(const void *context, const struct pack *p);

/* Adds the skills of each pack that passes the test. */
void source_parts_add_packs(struct source_parts *list, struct store *s,
			    pack_test *test, const void *context);

/* Adds the other copies of a skill. */
void source_parts_add_copies(struct source_parts *list, struct store *s,
			     int64_t skill);

/* Adds all the versions of a skill. */
void source_parts_add_skill(struct source_parts *list, struct store *s,
			    int64_t skill);

/* Call it after adding, and before asking. */
void source_parts_sort(struct source_parts *list);

/* A `version` of INT64_MAX asks about the skill as it is and will be. */
bool source_parts_have(const struct source_parts *list, int64_t skill,
		       int64_t version);

#endif
