#include "scanner/match/similarity.h"

#include <math.h>

/* The share of a sentence's words that a rewording keeps. */
#define KEPT 0.7

/*
 * How often a word is expected among a source's grams. The session's other
 * sources correct that, and outweigh it once they have PRIOR_SIZE grams.
 */
#define COMMON_RATE 8e-4
#define RARE_RATE 3e-5
#define PRIOR_SIZE 4000.0

/*
 * A session keeps to a subject, so any of its words may be in any source, and
 * the shortest source counts as having some more grams than it has.
 */
#define SUBJECT_CHANCE 0.02
#define SIZE_FLOOR 120.0

/* What a phrase adds to its words: a pair, each rare word of it, and a run. */
#define PAIR_BITS 3.0
#define RARE_BITS 1.5
#define RUN_BITS 1.0

/*
 * A stretch with no phrase may be words from all over the source, and one with
 * no rare word may be an idiom or an everyday command.
 */
#define SCATTERED_BITS 3.0
#define PLAIN_SHARE 0.4

/* A word that comes again within so many words is not counted again. */
#define REPEAT_WINDOW 32

/* In the overlap, a pair that no other place has counts as 1. */
#define STEM_WORTH 0.5
#define RUN_WORTH 0.4

/*
 * Chance overlap grows more slowly than the texts do, since they repeat
 * themselves. It is CHANCE for a draft and a source of the usual sizes.
 */
#define CHANCE 6.5
#define CHANCE_FLOOR 3.5
#define USUAL_QUERY 500.0
#define QUERY_POWER 0.35
#define USUAL_SOURCE 1300.0
#define SOURCE_POWER 0.65

/* In kinship, a rare word counts as 1. */
#define KIN_PAIR 3.0

static bool is_rare(const struct word *word)
{
	return !(word->flags & WORD_COMMON);
}

static double places(const struct pairing *p, size_t i, enum gram kind)
{
	return p->frequency->grams[i * GRAMS + kind];
}

static bool has_in(const struct pairing *p, struct range line, size_t i,
		   enum gram kind)
{
	return pairing_has(p, i, kind) &&
	       query_has_gram(p->query, line, i, kind);
}

/* Without spaces, two glyphs are the nearest thing to a word. */
static enum gram word_gram(const struct word *word)
{
	return word->flags & WORD_GLYPH ? GRAM_PAIR : GRAM_STEM;
}

static enum gram phrase_gram(const struct word *word)
{
	return word->flags & WORD_GLYPH ? GRAM_RUN : GRAM_PAIR;
}

static bool is_repeat(const struct query *d, struct range line, size_t i,
		      enum gram kind)
{
	for (size_t k = i; k > line.first && k + REPEAT_WINDOW > i; k--)
		if (d->grams[(k - 1) * GRAMS + kind] ==
		    d->grams[i * GRAMS + kind])
			return true;
	return false;
}

/* For a word that the source has, and against it for one that it lacks. */
static double word_bits(const struct pairing *p, size_t i)
{
	const struct word *word = &p->query->words.v[i];
	enum gram kind = word_gram(word);
	bool has = pairing_has(p, i, kind);
	double size = (double)p->source->size;
	double prior = is_rare(word) ? RARE_RATE : COMMON_RATE;
	double rate = (places(p, i, kind) - has + prior * PRIOR_SIZE) /
		      ((double)p->frequency->size - size + PRIOR_SIZE);
	double expected = SUBJECT_CHANCE + rate * (size + SIZE_FLOOR);
	double chance = MIN(KEPT, expected / (1 + expected));

	return log2(has ? KEPT / chance : (1 - KEPT) / (1 - chance));
}

/* For the phrases that end at word `i`. Places that tie share the credit. */
static double phrase_bits(const struct pairing *p, struct range line, size_t i)
{
	const struct words *words = &p->query->words;
	const struct word *word = &words->v[i];
	bool glyph = word->flags & WORD_GLYPH;
	double bits = 0;

	if (has_in(p, line, i, GRAM_RUN))
		bits += (glyph ? PAIR_BITS : RUN_BITS) /
			cbrt(places(p, i, GRAM_RUN));
	if (!glyph && has_in(p, line, i, GRAM_PAIR)) {
		size_t first = words_gram_start(words, i, GRAM_PAIR);
		int rare = is_rare(word) + is_rare(&words->v[first]);

		bits += (PAIR_BITS + rare * RARE_BITS) /
			cbrt(places(p, i, GRAM_PAIR));
	}
	return bits;
}

int likeness_share(const struct pairing *p, struct range line)
{
	size_t content = 0, shared = 0;

	for (size_t i = line.first; i < line.end; i++)
		if (!(p->query->words.v[i].flags & WORD_EVERYDAY)) {
			content++;
			shared += p->source->hits[i] != 0;
		}
	return content ? (int)(shared * 100 / content) : 0;
}

/* The stretch of a line that ends at the word in hand. */
struct streak {
	double bits;
	bool phrase, rare; /* are among its hits */
};

static void extend(struct streak *s, const struct pairing *p, struct range line,
		   size_t i)
{
	const struct word *word = &p->query->words.v[i];
	enum gram kind = word_gram(word);
	bool counts = query_has_gram(p->query, line, i, kind);
	double bits;

	if (counts && is_repeat(p->query, line, i, kind))
		return;
	bits = phrase_bits(p, line, i);
	s->phrase |= bits > 0 && counts;
	if (counts && !(pairing_silent(p, i) >> kind & 1)) {
		bits += word_bits(p, i);
		s->rare |= is_rare(word) && pairing_has(p, i, kind);
	}
	s->bits += bits * word_size(word);
	if (s->bits <= 0)
		*s = (struct streak){ 0 };
}

double similarity_bits(const struct pairing *p, struct range line)
{
	struct streak s = { 0 };
	double best = 0;

	for (size_t i = line.first; i < line.end; i++) {
		if (!s.bits && !p->source->hits[i])
			continue;
		extend(&s, p, line, i);
		best = MAX(best, (s.bits - (s.phrase ? 0 : SCATTERED_BITS)) *
					 (s.rare ? 1 : PLAIN_SHARE));
	}
	return best;
}

uint8_t *similarity_firsts(const struct query *d)
{
	uint8_t *firsts = xcalloc(d->words.n, 1);
	struct map seen = { 0 };

	for (size_t g = 0; g < d->words.n * GRAMS; g++)
		if (d->grams[g] && !(*map_at(&seen, d->grams[g]))++)
			firsts[g / GRAMS] |= 1 << g % GRAMS;
	map_release(&seen);
	return firsts;
}

double likeness_overlap(const struct pairing *p, struct range line,
			const uint8_t *firsts)
{
	const double worth[GRAMS] = { [GRAM_STEM] = STEM_WORTH,
				      [GRAM_PAIR] = 1,
				      [GRAM_RUN] = RUN_WORTH };
	double sum = 0;

	for (size_t i = line.first; i < line.end; i++) {
		const struct word *word = &p->query->words.v[i];
		unsigned bits = p->source->hits[i] & firsts[i];

		for (enum gram kind = 0; bits; kind++, bits >>= 1)
			if (bits & 1 && has_in(p, line, i, kind) &&
			    (kind != GRAM_STEM || is_rare(word)))
				sum += worth[kind] * word_size(word) /
				       places(p, i, kind);
	}
	return sum;
}

static double relative_size(const struct pairing *p)
{
	return ((double)p->source->size + SIZE_FLOOR) / USUAL_SOURCE;
}

double likeness_chance(const struct pairing *p)
{
	double query = (double)p->query->words.n / USUAL_QUERY;

	return CHANCE_FLOOR + CHANCE * pow(query, QUERY_POWER) *
				      pow(relative_size(p), SOURCE_POWER);
}

double likeness_kinship(const struct pairing *p, struct range words,
			const uint8_t *others)
{
	double sum = 0;

	for (size_t i = words.first; i < words.end; i++) {
		const struct word *word = &p->query->words.v[i];
		unsigned both = p->source->hits[i] & others[i];

		if (both >> word_gram(word) & 1 && is_rare(word))
			sum += word_size(word);
		if (both >> phrase_gram(word) & 1)
			sum += word_size(word) * KIN_PAIR;
	}
	return sum / sqrt(relative_size(p));
}
