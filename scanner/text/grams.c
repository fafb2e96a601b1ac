/* The phrases of words.h. */
#include "scanner/text/words.h"

/* The words whose phrases are worked out in one go. */
#define BATCH 128

/* In bytes. */
#define SLICE 2048

#define ALONE (1U << GRAM_STEM | 1U << GRAM_EXACT)

/* What the next word's phrases need to know of the words before it. */
struct chain {
	uint64_t last, before_last;
	const struct word *content; /* the last that is not an everyday one */
	unsigned possible;	    /* a bit for each kind */
};

/*
 * Before it is hidden, a phrase is the sum of its words' hashes, each with a
 * weight for its place. No two kinds have the same weights.
 */
static inline void sum_up(const struct chain *c, const struct word *word,
			  uint64_t sums[GRAMS])
{
	sums[GRAM_STEM] = word->stem;
	sums[GRAM_EXACT] = 3 * word->hash;
	/* "Purge the cache" is "cache purge", but glyphs spell in order. */
	sums[GRAM_PAIR] = c->content->stem + word->stem;
	if (c->content->flags & word->flags & WORD_GLYPH)
		sums[GRAM_PAIR] += 2 * word->stem;
	sums[GRAM_JOINT] = 4 * c->last + word->hash;
	sums[GRAM_RUN] = 8 * c->before_last + sums[GRAM_JOINT];
}

/*
 * Puts the sums of `n` words in `out`, and counts them. `kinds` gets which they
 * are. That is too irregular for branches, so one that a word does not have is
 * stored all the same, and then overwritten.
 */
static size_t add_sums(struct chain *chain, const struct word *word, size_t n,
		       uint64_t *out, uint8_t *kinds)
{
	struct chain c = *chain;
	size_t count = 0;

	for (const struct word *end = word + n; word < end; word++) {
		unsigned own = word->kinds, has;
		uint64_t sums[GRAMS];

		if (word->flags & WORD_FIRST)
			c.possible = ALONE;
		has = (own | 1U << GRAM_RUN |
		       (word->flags & WORD_JOINED ? 1U << GRAM_JOINT : 0)) &
		      c.possible;
		sum_up(&c, word, sums);
#pragma GCC unroll 5
		for (enum gram kind = 0; kind < GRAMS; kind++) {
			out[count] = sums[kind];
			count += has >> kind & 1;
		}
		*kinds++ = (uint8_t)has;
		c.possible |=
			own | 1U << GRAM_JOINT |
			(c.possible & 1U << GRAM_JOINT ? 1U << GRAM_RUN : 0);
		c.content = own ? word : c.content;
		c.before_last = c.last;
		c.last = word->hash;
	}
	*chain = c;
	return count;
}

uint64_t *words_grams(const struct words *w, const struct hasher *s)
{
	uint64_t *grams = xcalloc(w->n * GRAMS, sizeof(*grams));
	struct chain c = { .content = w->v, .possible = ALONE };
	uint64_t sums[BATCH * GRAMS] = { 0 };
	uint8_t kinds[BATCH] = { 0 };

	for (size_t first = 0; first < w->n; first += BATCH) {
		size_t n = MIN(BATCH, w->n - first);
		const uint64_t *next = sums;

		scheme_hide(s, sums,
			    add_sums(&c, w->v + first, n, sums, kinds));
		for (size_t i = 0; i < n; i++)
			for (unsigned has = kinds[i]; has; has &= has - 1)
				grams[(first + i) * GRAMS +
				      __builtin_ctz(has)] = *next++;
	}
	return grams;
}

/* A set of sums. A slot has 31 more bits of one than its place tells. */
struct seen {
	uint32_t *tags;
	size_t cap;
	VEC(uint64_t) sums;
};

static void see(struct seen *seen, const uint64_t *sums, size_t n)
{
	uint64_t *out = seen->sums.v;
	uint32_t *tags = seen->tags;
	size_t cap = seen->cap, kept = seen->sums.n;

#pragma GCC unroll 2
	for (size_t i = 0; i < n; i++) {
		uint64_t sum = sums[i];
		size_t at = (sum >> 32) * cap >> 32;
		uint32_t tag = (uint32_t)sum | 1, held = tags[at];

		/* One test, which is seldom true: neither empty nor equal. */
		while (MIN(held, held ^ tag) != 0) {
			at = at + 1 < cap ? at + 1 : 0;
			held = tags[at];
		}
		out[kept] = sum;
		kept += !held;
		tags[at] = tag;
	}
	seen->sums.n = kept;
}

/* Makes room for `n` in all, with half of the slots free. */
static void seen_reserve(struct seen *seen, size_t n)
{
	size_t count = seen->sums.n;

	if (seen->tags && 2 * n <= seen->cap)
		return;
	seen->cap = MAX(2 * n, 2 * seen->cap);
	seen->sums.v = grow(seen->sums.v, &seen->sums.cap, seen->cap / 2,
			    sizeof(*seen->sums.v));
	free(seen->tags);
	seen->tags = xcalloc(seen->cap, sizeof(*seen->tags));
	seen->sums.n = 0;
	see(seen, seen->sums.v, count);
}

static void see_words(struct seen *seen, struct chain *c, const struct word *v,
		      size_t n)
{
	uint64_t sums[BATCH * GRAMS];
	uint8_t kinds[BATCH];

	for (size_t first = 0; first < n; first += BATCH) {
		size_t count = add_sums(c, v + first, MIN(BATCH, n - first),
					sums, kinds);

		seen_reserve(seen, seen->sums.n + count);
		see(seen, sums, count);
	}
}

/* It goes by slices, whose words stay in the processor's nearest cache. */
uint64_t *words_distinct(struct span text, const struct hasher *s,
			 size_t *count)
{
	struct word content = { 0 };
	struct chain c = { .content = &content };
	struct seen seen = { 0 };
	struct words w = { 0 };

	seen_reserve(&seen, 1 + text.n / 2);
	while (text.n) {
		size_t n = SLICE + span_find(span_skip(text, SLICE), " ");
		/* With no word before it, the next would start anew. */
		size_t first = w.n = MIN(w.n, 1);

		words_add(&w, s, span_take(text, n), 0);
		see_words(&seen, &c, w.v + first, w.n - first);
		content = *c.content;
		c.content = &content;
		text = span_skip(text, n);
	}
	*count = seen.sums.n;
	scheme_hide(s, seen.sums.v, *count);
	free(seen.tags);
	free(w.v);
	return seen.sums.v;
}

size_t words_gram_start(const struct words *w, size_t i, enum gram kind)
{
	if (kind == GRAM_RUN)
		return i - 2;
	if (kind == GRAM_JOINT)
		return i - 1;
	if (kind == GRAM_PAIR)
		while (w->v[--i].flags & WORD_EVERYDAY)
			continue;
	return i;
}
