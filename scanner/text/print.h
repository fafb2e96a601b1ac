/*
 * A fingerprint: the set of a text's words and short phrases, keyed, without
 * their order, in about 17 bits each. It can only say whether a phrase was in
 * the text, and says yes wrongly about once in 8,000 for each MiB of text.
 */
#ifndef TEXT_PRINT_H
#define TEXT_PRINT_H

#include "scanner/base/buf.h"
#include "scanner/text/words.h"

/*
 * Decodes `text` and replaces `out` with its fingerprint, which is empty if
 * there are no words. Phrases in the fingerprint `minus` are left out.
 */
void print_make(struct buf *out, const struct scheme *s, struct span text,
		struct span minus);

/*
 * Looks up the result of words_grams() for `n` words. Bit k of hits[i] says
 * whether the text had phrase k of word i. A damaged fingerprint holds less.
 */
void print_probe(struct span print, const uint64_t *grams, size_t n,
		 uint8_t *hits);

/* How many words and phrases it holds. */
size_t print_count(struct span print);

/*
 * For probing one fingerprint many times, at a cost that its size hardly
 * touches. It points into the fingerprint.
 */
struct print_index {
	VEC(struct block) blocks;
	size_t count; /* as print_count() */
};

void print_index_init(struct print_index *x, struct span print);
void print_index_release(struct print_index *x);
void print_index_probe(const struct print_index *x, const uint64_t *grams,
		       size_t n, uint8_t *hits);

#endif
