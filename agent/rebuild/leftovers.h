/* Searches a successor's bytes for what is left of the revoked sources. */
#ifndef REBUILD_LEFTOVERS_H
#define REBUILD_LEFTOVERS_H

#include "agent/lineage/text_context.h"
#include "agent/rebuild/successor.h"

struct leftovers {
	const struct successor *s;
	struct text_context text_context;
	struct digest key; /* the store's, if `keyed` */
	bool keyed;
};

/* Close it either way. */
int leftovers_open(struct leftovers *r, const struct successor *s,
		   const struct settings *settings);
void leftovers_close(struct leftovers *r);

/* False if all that is known of some source is the lines that came from it. */
bool leftovers_knows_sources(const struct leftovers *r);

/* Adds a clause for each line of that file of the tree that has any. */
void leftovers_find(struct leftovers *r, size_t file, const struct lines *lines,
		    struct strings *faults);

#endif
