/*
 * Many fingerprints, turned inside out: for each value, the list of the buckets
 * that have it. One list then says which of them have a gram, with the very
 * hits that they would give, false ones included.
 */
#ifndef TEXT_POSTINGS_H
#define TEXT_POSTINGS_H

#include "scanner/text/fingerprint.h"

#define POSTING_LISTS ((size_t)UINT16_MAX + 1)

static inline uint16_t postings_list_of(uint64_t gram)
{
	return (uint16_t)gram_fixed(gram);
}

struct postings_builder {
	struct posting_gaps *lists;
	size_t room; /* that a list gets at first */
	uint32_t buckets;
	struct buf directory; /* for postings_open() */
};

/* `bytes` is about the size of all the fingerprints, which is below 1 GiB. */
void postings_builder_init(struct postings_builder *b, size_t bytes);
void postings_builder_release(struct postings_builder *b);
void postings_add(struct postings_builder *b, int64_t id,
		  struct span fingerprint);

/* Replaces `out` with one of the lists, once all has been added. */
void postings_encode(const struct postings_builder *b, uint16_t list,
		     struct buf *out);

struct posted_text {
	int64_t id;
	bool absent; /* it is of a form that the lists cannot hold */
};

struct postings_directory {
	VEC(struct posted_text) texts; /* in the order of postings_add() */
	VEC(struct posted_block) blocks;
	VEC(uint32_t) shortcuts; /* from a bucket to a block at or before it */
	uint32_t buckets;
};

/* False if `bytes` are damaged. Close it even so. */
bool postings_open(struct postings_directory *d, struct span bytes);
void postings_close(struct postings_directory *d);

/* `text` is an index into the directory's `texts`. */
typedef void postings_hit_fn(void *context, size_t text);

/* Calls `fn` once for each text that has the gram, given the gram's list. */
void postings_find(const struct postings_directory *d, struct span list,
		   uint64_t gram, postings_hit_fn *fn, void *context);

#endif
