#include "scanner/match/frequency.h"

/* So many places can tie for a line, unless they are most of those read. */
#define TIE_MAX 3

static void add_one(uint16_t *count)
{
	*count += *count < UINT16_MAX;
}

/* Takes the readings of one place. `hits` is left with all that they have. */
static void count_place(struct frequency *f, const struct query *q,
			const struct match_source *sources, size_t n,
			uint8_t *hits)
{
	size_t size = 0;

	if (!f->places++) {
		f->grams = xcalloc(q->words.n * GRAMS, sizeof(*f->grams));
		f->anchors = xcalloc(q->anchors.n, sizeof(*f->anchors));
		f->boilerplate = xcalloc(q->words.n, 1);
	}
	memset(hits, 0, q->words.n);
	for (size_t s = 0; s < n; s++) {
		size = MAX(size, sources[s].size);
		for (size_t i = 0; i < q->words.n; i++)
			hits[i] |= sources[s].hits[i];
	}
	f->size += size;
	for (size_t i = 0; i < q->words.n; i++)
		for (unsigned bits = hits[i]; bits; bits &= bits - 1)
			add_one(&f->grams[i * GRAMS + __builtin_ctz(bits)]);
	for (size_t a = 0; a < q->anchors.n; a++)
		if (query_has_anchor(q, a, hits))
			add_one(&f->anchors[a]);
}

static bool is_too_many(const struct frequency *f, size_t places)
{
	return places > TIE_MAX ||
	       (places == TIE_MAX && 2 * places > f->places);
}

/*
 * A user who has a phrase may have been quoting the one page that has it too.
 * If more pages have it, or if anyone might have said it, it is the user's own.
 */
static bool is_boilerplate(const struct frequency *f,
			   const struct frequency *user, const struct query *q,
			   size_t i, enum gram kind)
{
	size_t g = i * GRAMS + kind;
	struct range phrase = { words_gram_start(&q->words, i, kind), i + 1 };

	return is_too_many(f, f->grams[g]) ||
	       (user != f && user->places && user->grams[g] &&
		(f->grams[g] > 1 || query_is_plain(q, phrase)));
}

/* The words of a boilerplate pair are boilerplate too, or they would speak for
 * it. */
static void mark_boilerplate(struct frequency *f, const struct frequency *user,
			     const struct query *q)
{
	const unsigned word = 1 << GRAM_STEM | 1 << GRAM_EXACT;

	for (size_t i = 0; i < q->words.n; i++)
		for (enum gram kind = GRAM_PAIR; kind < GRAMS; kind++) {
			if (!f->grams[i * GRAMS + kind] ||
			    !is_boilerplate(f, user, q, i, kind))
				continue;
			f->boilerplate[i] |= 1 << kind;
			if (kind != GRAM_PAIR)
				continue;
			f->boilerplate[i] |= word;
			f->boilerplate[words_gram_start(&q->words, i, kind)] |=
				word;
		}
}

void frequency_count(struct frequency out[SOURCE_KINDS], const struct query *q,
		     const struct match_source *sources, size_t n)
{
	uint8_t *hits = xmalloc(q->words.n);

	memset(out, 0, SOURCE_KINDS * sizeof(*out));
	for (size_t first = 0, end = 0; first < n; first = end) {
		while (end < n && sources[end].place == sources[first].place &&
		       sources[end].kind == sources[first].kind)
			end++;
		count_place(&out[sources[first].kind], q, sources + first,
			    end - first, hits);
	}
	for (size_t kind = 0; kind < SOURCE_KINDS; kind++)
		if (out[kind].places)
			mark_boilerplate(&out[kind], &out[SOURCE_USER], q);
	free(hits);
}

void frequency_release(struct frequency f[SOURCE_KINDS])
{
	for (size_t kind = 0; kind < SOURCE_KINDS; kind++) {
		free(f[kind].grams);
		free(f[kind].anchors);
		free(f[kind].boilerplate);
	}
}

bool frequency_anchor_is_common(const struct frequency *f, size_t anchor)
{
	return is_too_many(f, f->anchors[anchor]);
}
