#include "scanner/match/frequency.h"

/* So many places can tie for a line, unless they are most of those read. */
#define TIE_MAX 3

static void add_one(uint16_t *count)
{
	*count += *count < UINT16_MAX;
}

/* Takes the readings of one place. `hits` is left with all that they have. */
static void count_place(struct frequency *c, const struct query *d,
			const struct match_source *sources, size_t n,
			uint8_t *hits)
{
	size_t size = 0;

	if (!c->places++) {
		c->grams = xcalloc(d->words.n * GRAMS, sizeof(*c->grams));
		c->anchors = xcalloc(d->anchors.n, sizeof(*c->anchors));
		c->stock = xcalloc(d->words.n, 1);
	}
	memset(hits, 0, d->words.n);
	for (size_t s = 0; s < n; s++) {
		size = MAX(size, sources[s].size);
		for (size_t i = 0; i < d->words.n; i++)
			hits[i] |= sources[s].hits[i];
	}
	c->size += size;
	for (size_t i = 0; i < d->words.n; i++)
		for (unsigned bits = hits[i]; bits; bits &= bits - 1)
			add_one(&c->grams[i * GRAMS + __builtin_ctz(bits)]);
	for (size_t a = 0; a < d->anchors.n; a++)
		if (query_has_anchor(d, a, hits))
			add_one(&c->anchors[a]);
}

static bool is_too_many(const struct frequency *c, size_t places)
{
	return places > TIE_MAX ||
	       (places == TIE_MAX && 2 * places > c->places);
}

/*
 * A user who has a phrase may have been quoting the one page that has it too.
 * If more pages have it, or if anyone might have said it, it is the user's own.
 */
static bool is_stock(const struct frequency *c, const struct frequency *user,
		     const struct query *d, size_t i, enum gram kind)
{
	size_t g = i * GRAMS + kind;
	struct range phrase = { words_gram_start(&d->words, i, kind), i + 1 };

	return is_too_many(c, c->grams[g]) ||
	       (user != c && user->places && user->grams[g] &&
		(c->grams[g] > 1 || query_is_plain(d, phrase)));
}

/* The words of a stock pair are stock too, or they would speak for it. */
static void mark_stock(struct frequency *c, const struct frequency *user,
		       const struct query *d)
{
	const unsigned word = 1 << GRAM_STEM | 1 << GRAM_EXACT;

	for (size_t i = 0; i < d->words.n; i++)
		for (enum gram kind = GRAM_PAIR; kind < GRAMS; kind++) {
			if (!c->grams[i * GRAMS + kind] ||
			    !is_stock(c, user, d, i, kind))
				continue;
			c->stock[i] |= 1 << kind;
			if (kind != GRAM_PAIR)
				continue;
			c->stock[i] |= word;
			c->stock[words_gram_start(&d->words, i, kind)] |= word;
		}
}

void frequency_take(struct frequency out[SOURCE_KINDS], const struct query *d,
		    const struct match_source *sources, size_t n)
{
	uint8_t *hits = xmalloc(d->words.n);

	memset(out, 0, SOURCE_KINDS * sizeof(*out));
	for (size_t first = 0, end = 0; first < n; first = end) {
		while (end < n && sources[end].place == sources[first].place &&
		       sources[end].kind == sources[first].kind)
			end++;
		count_place(&out[sources[first].kind], d, sources + first,
			    end - first, hits);
	}
	for (size_t kind = 0; kind < SOURCE_KINDS; kind++)
		if (out[kind].places)
			mark_stock(&out[kind], &out[SOURCE_USER], d);
	free(hits);
}

void frequency_release(struct frequency c[SOURCE_KINDS])
{
	for (size_t kind = 0; kind < SOURCE_KINDS; kind++) {
		free(c[kind].grams);
		free(c[kind].anchors);
		free(c[kind].stock);
	}
}

bool frequency_is_stock_anchor(const struct frequency *c, size_t anchor)
{
	return is_too_many(c, c->anchors[anchor]);
}
