/* Gives versions their writer and their origins, as the evidence comes in. */
#ifndef ATTRIBUTE_REVIEW_H
#define ATTRIBUTE_REVIEW_H

#include "agent/record/recorder.h"

/*
 * In the engine: has the version in entry `seq` wait for a worker, and stores
 * the paths that it changed, so that evidence which comes later finds it.
 */
void review_begin(struct recorder *r, int64_t seq);

struct review_item {
	int64_t seq;
	bool search; /* also search the whole store for unexplained lines */
};

struct review_items {
	struct review_item *v;
	size_t n, cap;
};

/* Both objects are borrowed. */
struct review_result {
	int64_t seq, skill, version;
	json_object *attribution; /* NULL if the version cannot be read */
	json_object *explained;	  /* from explained_take() */
};

typedef void review_fn(void *context, const struct review_result *result);

/*
 * In a worker: reviews the items, which are newest first, as far as memory
 * allows. Gives the results to `fn`, oldest first.
 */
void review_batch(struct recorder *r, const struct review_items *items,
		  review_fn *fn, void *context);

#endif
