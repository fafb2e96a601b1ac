#include "scanner/match/prefilter.h"

#include <math.h>

#define ANCHOR_KINDS (1U << GRAM_STEM | 1U << GRAM_EXACT | 1U << GRAM_JOINT)

/*
 * The rare phrases that a match needs if only one text was searched. A thousand
 * times as many texts need four more. A sentence is not shared by chance, and
 * needs at most one more.
 */
#define SENTENCE_NEEDS 2
#define ANCHOR_NEEDS 1
#define OTHER_NEEDS 4

/*
 * A phrase is weighed as if so many more texts, which lack it, had been
 * searched. In a new store it is then neither certain nor worthless.
 */
#define PRIOR_TEXTS 100

/* A phrase has no weight if more than one in so many texts have it. */
#define UNCOMMON_ONCE_IN 100

/*
 * A close rewording has this percentage of the line's words, and phrases that
 * weigh so many bits more than it takes to pick one of the texts. The margin is
 * wide because phrases come together, in idioms and in a subject's terms.
 */
#define CLOSE_SCORE 80
#define CLOSE_BITS 20

/* When there are too many phrases, a line gets at least this many, or none. */
#define PER_LINE_MIN 8

/* A phrase that more places have is common, and is no longer looked for. */
#define PLACES_MAX 32
#define HOLDERS_MAX 64

/* A fingerprint says yes wrongly about once in this many times. */
#define WRONG_ONCE_IN 8000

static void add_phrases(const struct query *q, size_t line, struct range s,
			unsigned kinds, struct phrases *out, struct map *seen)
{
	for (size_t g = s.first * GRAMS; g < s.end * GRAMS; g++) {
		uint64_t *last;

		if (!(kinds >> g % GRAMS & 1) ||
		    !query_has_gram(q, s, g / GRAMS, g % GRAMS))
			continue;
		last = map_at(seen, q->grams[g]);
		if (*last != line + 1)
			PUSH(*out,
			     (struct phrase){ line, g, kinds == ANCHOR_KINDS,
					      false });
		*last = line + 1;
	}
}

void phrases_of(const struct query *q, bool copies, struct phrases *out)
{
	struct map seen = { 0 };
	size_t anchor = 0;

	for (size_t line = 0; line < q->lines.n; line++) {
		struct range s = q->lines.v[line];
		/* A short line has too few pairs, so its runs count too. */
		unsigned runs = s.end - s.first < SENTENCE_WORDS;
		size_t first;

		for (; anchor < q->anchors.n &&
		       q->words.v[q->anchors.v[anchor].first].line == line;
		     anchor++)
			add_phrases(q, line, q->anchors.v[anchor], ANCHOR_KINDS,
				    out, &seen);
		add_phrases(q, line, s, 1 << GRAM_PAIR | runs << GRAM_RUN, out,
			    &seen);
		first = out->n;
		if (copies && !runs)
			add_phrases(q, line, s, 1 << GRAM_RUN, out, &seen);
		while (first < out->n)
			out->v[first++].of_copy = true;
	}
	map_release(&seen);
}

void phrases_of_copies(const struct query *q, struct phrases *out)
{
	VEC(size_t) runs = { 0 };

	for (size_t line = 0; line < q->lines.n; line++) {
		struct range s = q->lines.v[line];

		if (s.end - s.first < SENTENCE_WORDS)
			continue;
		runs.n = 0;
		for (size_t i = s.first; i < s.end; i++)
			if (query_has_gram(q, s, i, GRAM_RUN))
				PUSH(runs, i * GRAMS + GRAM_RUN);
		for (size_t i = 0; runs.n >= COPY_PHRASES && i < COPY_PHRASES;
		     i++) {
			size_t at = runs.n * (2 * i + 1) /
				    (2 * (size_t)COPY_PHRASES);

			PUSH(*out, (struct phrase){ .line = line,
						    .gram = runs.v[at],
						    .of_copy = true });
		}
	}
	free(runs.v);
}

bool phrase_is_hit(struct phrase p, const uint8_t *hits)
{
	return hits[p.gram / GRAMS] >> p.gram % GRAMS & 1;
}

/* How many more phrases a match needs for being the best of so many texts. */
static size_t extra_phrases(size_t texts)
{
	return (size_t)log10((double)MAX(texts, 1)) * 4 / 3;
}

static size_t sentence_needs(size_t texts)
{
	return SENTENCE_NEEDS + (extra_phrases(texts) > 1);
}

bool rarity_suffices(struct rarity r, bool sentence, size_t texts)
{
	return (sentence && r.phrases >= sentence_needs(texts)) ||
	       r.phrases >= (r.anchor ? ANCHOR_NEEDS : OTHER_NEEDS) +
				    extra_phrases(texts);
}

bool rarity_shows_rewording(struct rarity r, const struct match *m,
			    size_t texts)
{
	return (r.name && r.anchor_phrases >= NAME_PHRASES) ||
	       (m->score >= CLOSE_SCORE &&
		r.bits >= log2((double)texts + PRIOR_TEXTS) + CLOSE_BITS);
}

bool pairs_are_crowded(size_t texts)
{
	return sentence_needs(texts) > SENTENCE_NEEDS;
}

size_t rarity_floor(size_t texts)
{
	return MIN(sentence_needs(texts), ANCHOR_NEEDS + extra_phrases(texts));
}

void prefilter_init(struct prefilter *filter, size_t texts)
{
	*filter = (struct prefilter){ .texts = texts };
}

void prefilter_add(struct prefilter *filter, size_t owner,
		   const struct query *q, const struct phrases *phrases,
		   size_t most)
{
	size_t lines = 0, per_line = SIZE_MAX, stride = 1, in_line = 0;

	EACH (p, *phrases)
		lines += p == phrases->v || p->line != p[-1].line;
	if (lines && phrases->n > most) {
		per_line = MAX(PER_LINE_MIN, most / lines);
		stride +=
			(MIN(lines * per_line, phrases->n) - 1) / MAX(most, 1);
	}
	lines = 0;
	EACH (p, *phrases) {
		if (p > phrases->v && p->line != p[-1].line) {
			lines++;
			in_line = 0;
		}
		if (lines % stride || in_line++ >= per_line)
			continue;
		PUSH(filter->probes,
		     (struct probe){ *p, owner, .value = q->grams[p->gram] });
	}
}

/* How many places hold any given phrase by false hits alone, with a margin. */
static size_t false_hits(const struct prefilter *filter)
{
	return 2 * filter->texts / WRONG_ONCE_IN;
}

bool prefilter_is_common(const struct prefilter *filter, const struct probe *p)
{
	return p->places > PLACES_MAX + false_hits(filter);
}

bool prefilter_note(struct prefilter *filter, size_t probe,
		    struct probe_hit hit)
{
	struct probe *p = &filter->probes.v[probe];
	bool known = false;

	if (prefilter_is_common(filter, p))
		return false;
	EACH (h, p->hits)
		known |= h->place == hit.place;
	p->places += !known;
	if (!known || p->hits.n < HOLDERS_MAX)
		PUSH(p->hits, hit);
	return !prefilter_is_common(filter, p);
}

bool prefilter_is_rare(const struct prefilter *filter, const struct probe *p,
		       size_t places)
{
	return !prefilter_is_common(filter, p) &&
	       p->places <= places + false_hits(filter);
}

bool prefilter_is_name(const struct prefilter *filter, const struct probe *p,
		       size_t places)
{
	return p->phrase.of_anchor && prefilter_is_rare(filter, p, places);
}

void prefilter_weigh(const struct prefilter *filter, const struct probe *p,
		     size_t copies, struct rarity *r)
{
	size_t discounted = copies + false_hits(filter) / 2;
	size_t places = p->places > discounted ? p->places - discounted : 1;

	if (prefilter_is_common(filter, p))
		return;
	/* A run or an anchor would count the same words again. */
	if (p->phrase.gram % GRAMS == GRAM_PAIR &&
	    places <= MAX(match_rules[MATCH_HIDDEN].rare,
			  filter->texts / UNCOMMON_ONCE_IN))
		r->bits += log2(((double)filter->texts + PRIOR_TEXTS) /
				(double)places);
	r->anchor_phrases += p->phrase.of_anchor;
	r->name |= prefilter_is_name(filter, p, 1 + copies);
}

void prefilter_release(struct prefilter *filter)
{
	EACH (p, filter->probes)
		free(p->hits.v);
	free(filter->probes.v);
}
