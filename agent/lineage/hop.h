/* A path between a source and a line, through the lines of other skills. */
#ifndef LINEAGE_HOP_H
#define LINEAGE_HOP_H

#include "agent/lineage/lineage.h"

/* A path is its last hop, and is as good as its worst. */
struct hop {
	const struct hop *before; /* NULL for the first */
	const struct version_view *citing_skill;
	struct origin origin; /* what that skill cites, and for which line */
	/* Of the whole path: */
	size_t count;
	enum link link;
	enum evidence evidence;
};

struct hop hop_make(const struct hop *before,
		    const struct version_view *citing_skill,
		    struct origin origin);

/* The better comes first: by evidence, then by link, then the shorter. */
int hop_compare(const struct hop *a, const struct hop *b);

/* Is every link of the path recorded, or confirmed by a replay? */
bool hop_is_proven(const struct hop *path);

/* The hops from the first on. The caller frees the array. */
const struct hop **hop_list(const struct hop *path);

/* For output. Each adds an object to the list, and returns it. */
json_object *cited_describe(json_object *list, const struct cited *source,
			    enum link link, enum evidence evidence);
json_object *origin_describe(json_object *list, const struct origin *origin);

/* Sets "route" to the hops from the first on. */
void hop_describe_route(json_object *o, const struct hop *path);

#endif
