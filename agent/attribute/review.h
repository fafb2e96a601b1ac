/* Gives versions their writer and their origins, as the evidence comes in. */
#ifndef ATTRIBUTE_REVIEW_H
#define ATTRIBUTE_REVIEW_H

#include "agent/record/recorder.h"

/*
 * In the writer: notes the paths that the version in this entry changed, so
 * that evidence which comes later finds it, and has it wait for a worker.
 */
void review_begin(struct recorder *r, int64_t seq);

struct review_item {
	int64_t seq;
	bool search; /* the whole store, for lines that nothing explains */
};

struct review_items {
	struct review_item *v;
	size_t n, cap;
};

/* Both objects are borrowed. */
struct review_result {
	int64_t seq, skill, version;
	json_object *attribution; /* NULL if the version cannot be read */
	json_object *uses;	  /* from uses_take() */
};

typedef void review_fn(void *context, const struct review_result *result);

/*
 * Only reads the store. Reviews the items, which are newest first, as far as
 * memory allows, and gives the results oldest first.
 */
void review_batch(struct recorder *r, const struct review_items *items,
		  review_fn *fn, void *context);

#endif
