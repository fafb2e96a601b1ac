#include "scanner/match/frequency.h"

/* So many places can tie for a line, unless they are the majority. */
#define TIE_MAX 3

static void add_one(uint16_t *count)
{
	*count += *count < UINT16_MAX;
}

/*
 * Counts the `n` readings of one place as one text. `scratch` has room for the
 * hits of all the words.
 */
static void count_place(struct frequency *f, const struct query *q,
			const struct match_source *sources, size_t n,
			uint8_t *scratch)
{
	const uint8_t *hits = sources->hits;

	if (!f->places++) {
		f->grams = xcalloc(q->words.n * GRAMS, sizeof(*f->grams));
		f->anchors = xcalloc(q->anchors.n, sizeof(*f->anchors));
		f->boilerplate = xcalloc(q->words.n, 1);
	}
	if (n > 1)
		hits = memcpy(scratch, hits, q->words.n);
	for (size_t s = 1; s < n; s++)
		EACH_HIT (i, q, sources[s].hits)
			scratch[i] |= sources[s].hits[i];
	EACH_HIT (i, q, hits)
		for (unsigned bits = hits[i]; bits; bits &= bits - 1)
			add_one(&f->grams[i * GRAMS + __builtin_ctz(bits)]);
	for (size_t a = 0; a < q->anchors.n; a++)
		if (query_has_anchor(q, a, hits))
			add_one(&f->anchors[a]);
}

bool frequency_is_high(const struct frequency *f, size_t places)
{
	return places > TIE_MAX ||
	       (places == TIE_MAX && 2 * places > f->places);
}

/*
 * A phrase is boilerplate if too many places have it. A phrase that the user
 * typed is boilerplate for the other kinds, unless it has a rare word and only
 * one place has it: then the user may have been quoting that place.
 */
static bool is_boilerplate(const struct frequency *f,
			   const struct frequency *user, const struct query *q,
			   size_t i, enum gram kind)
{
	size_t g = i * GRAMS + kind;
	struct range phrase = { words_gram_start(&q->words, i, kind), i + 1 };

	return frequency_is_high(f, f->grams[g]) ||
	       (user != f && user->places && user->grams[g] &&
		(f->grams[g] > 1 || query_is_common(q, phrase)));
}

/* Also marks a boilerplate pair's words, which would score in its place. */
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
	uint8_t *scratch = xmalloc(q->words.n);

	memset(out, 0, SOURCE_KINDS * sizeof(*out));
	for (size_t first = 0, end = 0; first < n; first = end) {
		while (end < n && sources[end].place == sources[first].place &&
		       sources[end].kind == sources[first].kind)
			end++;
		count_place(&out[sources[first].kind], q, sources + first,
			    end - first, scratch);
	}
	for (size_t kind = 0; kind < SOURCE_KINDS; kind++)
		if (out[kind].places)
			mark_boilerplate(&out[kind], &out[SOURCE_USER], q);
	free(scratch);
}

void frequency_release(struct frequency f[SOURCE_KINDS])
{
	for (size_t kind = 0; kind < SOURCE_KINDS; kind++) {
		free(f[kind].grams);
		free(f[kind].anchors);
		free(f[kind].boilerplate);
	}
}
