/* A path between a source and a line, through the lines of other skills. */
#ifndef LINEAGE_HOP_H
#define LINEAGE_HOP_H

#include "agent/lineage/lineage.h"

/* A path is represented by its last hop. Its grades are its worst hop's. */
struct hop {
	const struct hop *before; /* NULL for the first hop */
	const struct version_view *citing_skill;
	/* what `citing_skill` cites, and for which line */
	struct origin origin;
	/* Of the whole path: */
	size_t count;
	enum link link;
	enum evidence evidence;
};

/* Owns hops, so that paths can point to them. All zeros is empty. */
struct hop_pool {
	struct hop **v;
	size_t n, cap;
};

const struct hop *hop_pool_add(struct hop_pool *pool, struct hop hop);
void hop_pool_release(struct hop_pool *pool);

struct hop hop_make(const struct hop *before,
		    const struct version_view *citing_skill,
		    struct origin origin);

/* Orders the better path first: by evidence, then by link, then by length. */
int hop_compare(const struct hop *a, const struct hop *b);

/* Is every link of the path recorded, or confirmed by a replay? */
bool hop_is_proven(const struct hop *path);

/* Did the line come only with whole folders, from the source on? */
bool hop_is_bulk(const struct hop *path);

/* Who wrote the line that cites the source. */
const struct writer *hop_writer(const struct hop *hop);

/* The hops of a path, in order. The caller frees the array. */
const struct hop **hop_list(const struct hop *path);

/* For output. Each adds an object to the list, and returns it. */
json_object *cited_describe(json_object *list, const struct cited *source,
			    enum link link, enum evidence evidence);
json_object *origin_describe(json_object *list, const struct origin *origin);
json_object *hop_describe(json_object *list, const struct hop *hop);

/* Sets "route" to the hops of a path, in order. */
void hop_describe_route(json_object *o, const struct hop *path);

#endif
