/*
 * A fingerprint: the set of a text's words and short phrases, keyed, without
 * their order, in about 17 bits each. It can only say whether a phrase was in
 * the text, and says yes wrongly about once in 8,000 for each MiB of text.
 */
#ifndef TEXT_FINGERPRINT_H
#define TEXT_FINGERPRINT_H

#include "scanner/base/buf.h"
#include "scanner/text/words.h"

/*
 * Strips the markup from `text` and replaces `out` with its fingerprint, which
 * is empty if there are no words. Phrases in the fingerprint `minus` are left
 * out.
 */
void fingerprint_make(struct buf *out, const struct hasher *h, struct span text,
		      struct span minus);

/*
 * Looks up the result of words_grams() for `n` words. Bit k of hits[i] says
 * whether the text had phrase k of word i. A damaged fingerprint holds less.
 */
void fingerprint_probe(struct span fingerprint, const uint64_t *grams, size_t n,
		       uint8_t *hits);

/* How many words and phrases the fingerprint holds. */
size_t fingerprint_count(struct span fingerprint);

/*
 * An index for probing one fingerprint many times, at a cost that hardly
 * depends on the fingerprint's size. It borrows the fingerprint.
 */
struct fingerprint_index {
	VEC(struct block) blocks;
	size_t count; /* as fingerprint_count() */
};

void fingerprint_index_init(struct fingerprint_index *index,
			    struct span fingerprint);
void fingerprint_index_release(struct fingerprint_index *index);
void fingerprint_index_probe(const struct fingerprint_index *index,
			     const uint64_t *grams, size_t n, uint8_t *hits);

/* Many fingerprints, which it borrows, to be probed at once. Zeros is empty. */
struct fingerprint_set {
	VEC(struct set_member) members;
	size_t count;  /* of the values in them all */
	size_t probed; /* so many times has some member been probed */

	/* The members' values merged, once probing has cost as much as that. */
	VEC(struct set_block) blocks;
	struct set_place *places; /* value by value */
	uint32_t *starts;	  /* of each value's places */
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
