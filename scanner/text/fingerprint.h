/*
 * A fingerprint: the set of a text's words and short phrases, without their
 * order, in about 17 bits each. It can only say whether a phrase was in the
 * text, and says yes wrongly about once in 8,000 for each MiB of text. It does
 * so for the same phrases on every machine, since no key has a part in it. So
 * it must be encrypted before it is stored.
 */
#ifndef TEXT_FINGERPRINT_H
#define TEXT_FINGERPRINT_H

#include "scanner/base/cipher.h"
#include "scanner/text/words.h"

/*
 * Strips the markup from `text` and replaces `out` with its fingerprint, which
 * is empty if there are no words. Phrases in the fingerprint `minus` are left
 * out.
 */
void fingerprint_make(struct buf *out, const struct hasher *h, struct span text,
		      struct span minus);

/*
 * Each replaces `out`. A fingerprint of format 1, whose values are keyed, is
 * stored as it is. One that another key encrypted comes out empty, and
 * fingerprint_decrypt() then returns false.
 */
void fingerprint_encrypt(struct buf *out, const struct cipher *c,
			 struct span fingerprint);
bool fingerprint_decrypt(struct buf *out, const struct cipher *c,
			 struct span stored);

/*
 * Looks up the result of words_grams() for `n` words. Bit k of hits[i] says
 * whether the text had phrase k of word i. A damaged fingerprint holds less.
 */
void fingerprint_probe(struct span fingerprint, const uint64_t *grams, size_t n,
		       uint8_t *hits);

/*
 * The same for the grams of `w`, with fewer false hits: a phrase counts only if
 * the text also has the words and the shorter phrases that it is made of.
 */
void fingerprint_find(struct span fingerprint, const struct words *w,
		      const uint64_t *grams, uint8_t *hits);

/* How many words and phrases the fingerprint holds. */
size_t fingerprint_count(struct span fingerprint);

/* One block: the size of each bucket, and then their values, low byte first. */
struct fingerprint_buckets {
	size_t n;
	const unsigned char *sizes, *values;
};

/* Takes the next block, unless it is damaged or of an unusual form. */
bool fingerprint_next_buckets(struct span *fingerprint,
			      struct fingerprint_buckets *out);

/* The bucket that gram_fixed() chooses. Its low 16 bits are the value. */
static inline size_t fingerprint_bucket(uint32_t fixed, size_t buckets)
{
	return (uint64_t)fixed * buckets >> 32;
}

/*
 * An index for probing one fingerprint many times, at a cost that hardly
 * depends on the fingerprint's size. It borrows the fingerprint.
 */
struct fingerprint_index {
	VEC(struct block) blocks;
	size_t count;	 /* as fingerprint_count() */
	uint64_t echoed; /* of all the blocks */
};

void fingerprint_index_init(struct fingerprint_index *index,
			    struct span fingerprint);
void fingerprint_index_release(struct fingerprint_index *index);
void fingerprint_index_probe(const struct fingerprint_index *index,
			     const uint64_t *grams, size_t n, uint8_t *hits);
void fingerprint_index_find(const struct fingerprint_index *index,
			    const struct words *w, const uint64_t *grams,
			    uint8_t *hits);

/*
 * The grams of a long text, which it borrows, sorted so that finding them in a
 * small fingerprint costs only as much as the fingerprint holds.
 */
struct gram_table {
	const struct words *words;
	const uint64_t *grams;
	size_t *by_value; /* indexes into `grams` */
	size_t *starts;	  /* of each value among those; NULL for a short text */
};

void gram_table_init(struct gram_table *t, const struct words *w,
		     const uint64_t *grams);
void gram_table_release(struct gram_table *t);

/* Returns the hits of fingerprint_find(), to be freed. */
uint8_t *gram_table_find(const struct gram_table *t, struct span fingerprint);

/* Many fingerprints, which it borrows, to be probed at once. Zeros is empty. */
struct fingerprint_set {
	VEC(struct set_member) members;
	size_t count;  /* of the values in them all */
	size_t probed; /* so many times has some member been probed */

	/* The members' values merged, once probing has cost as much as that. */
	VEC(struct set_block) blocks, others; /* the others are never merged */
	struct set_place *places;	      /* value by value */
	uint32_t *starts;		      /* of each value's places */
};

void fingerprint_set_add(struct fingerprint_set *set, struct span fingerprint,
			 size_t id);
void fingerprint_set_release(struct fingerprint_set *set);

typedef void fingerprint_hit_fn(void *context,
				const struct fingerprint_index *member,
				size_t id, size_t gram);

/* Calls `fn` at least once for each of the `n` grams that a member has. */
void fingerprint_set_probe(struct fingerprint_set *set, const uint64_t *grams,
			   size_t n, fingerprint_hit_fn *fn, void *context);

#endif
