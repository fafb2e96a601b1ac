#include "scanner/match/prefilter.h"

#include <math.h>

#include "scanner/text/fingerprint.h"

/* A line with fewer words has too few pairs, and is known by its runs too. */
#define SHORT_LINE 8

#define ANCHOR_KINDS (1U << GRAM_STEM | 1U << GRAM_EXACT | 1U << GRAM_JOINT)

/*
 * The rare phrases that a match needs with a single text. A thousand times the
 * texts take four more. A sentence is not shared by chance, and takes one more
 * at the most.
 */
#define SENTENCE_NEEDS 2
#define ANCHOR_NEEDS 1
#define OTHER_NEEDS 4

/* When not all are taken, a line gets this many phrases or none. */
#define PER_LINE_MIN 8

/* A phrase is rare in up to so many places, and is given up in more. */
#define PLACES_RARE 3
#define PLACES_MAX 32
#define HOLDERS_MAX 64

/* A fingerprint says yes wrongly about once in this many times. */
#define WRONG_ONCE_IN 8000

static void add_phrases(const struct query *d, size_t line, struct range s,
			unsigned kinds, struct phrases *out, struct map *seen)
{
	for (size_t g = s.first * GRAMS; g < s.end * GRAMS; g++) {
		uint64_t *last;

		if (!(kinds >> g % GRAMS & 1) ||
		    !query_has_gram(d, s, g / GRAMS, g % GRAMS))
			continue;
		last = map_at(seen, d->grams[g]);
		if (*last != line + 1)
			PUSH(*out,
			     (struct phrase){ line, g, kinds == ANCHOR_KINDS,
					      false });
		*last = line + 1;
	}
}

void phrases_of(const struct query *d, bool copies, struct phrases *out)
{
	struct map seen = { 0 };
	size_t anchor = 0;

	for (size_t line = 0; line < d->lines.n; line++) {
		struct range s = d->lines.v[line];
		unsigned runs = s.end - s.first < SHORT_LINE;
		size_t first;

		for (; anchor < d->anchors.n &&
		       d->words.v[d->anchors.v[anchor].first].line == line;
		     anchor++)
			add_phrases(d, line, d->anchors.v[anchor], ANCHOR_KINDS,
				    out, &seen);
		add_phrases(d, line, s, 1 << GRAM_PAIR | runs << GRAM_RUN, out,
			    &seen);
		first = out->n;
		if (copies && !runs)
			add_phrases(d, line, s, 1 << GRAM_RUN, out, &seen);
		while (first < out->n)
			out->v[first++].of_copy = true;
	}
	map_release(&seen);
}

void phrases_of_copies(const struct query *d, struct phrases *out)
{
	VEC(size_t) runs = { 0 };

	for (size_t line = 0; line < d->lines.n; line++) {
		struct range s = d->lines.v[line];

		if (s.end - s.first < SHORT_LINE)
			continue;
		runs.n = 0;
		for (size_t i = s.first; i < s.end; i++)
			if (query_has_gram(d, s, i, GRAM_RUN))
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

bool is_sentence(const struct query *d, const struct match *m)
{
	struct range s = d->lines.v[m->line];

	/* The score has been rounded down. */
	return m->link == LINK_STRONG &&
	       (s.end - s.first) * (size_t)(m->score + 1) >=
		       (size_t)SHORT_LINE * 100;
}

static size_t surcharge(size_t texts)
{
	return (size_t)log10((double)MAX(texts, 1)) * 4 / 3;
}

static size_t sentence_needs(size_t texts)
{
	return SENTENCE_NEEDS + (surcharge(texts) > 1);
}

bool rarity_suffices(struct rarity r, bool sentence, size_t texts)
{
	return (sentence && r.phrases >= sentence_needs(texts)) ||
	       r.phrases >= (r.anchor ? ANCHOR_NEEDS : OTHER_NEEDS) +
				    surcharge(texts);
}

bool pairs_are_crowded(size_t texts)
{
	return sentence_needs(texts) > SENTENCE_NEEDS;
}

size_t rarity_floor(size_t texts)
{
	return MIN(sentence_needs(texts), ANCHOR_NEEDS + surcharge(texts));
}

void prefilter_add(struct prefilter *s, size_t owner, const struct query *d,
		   const struct phrases *phrases, size_t most)
{
	size_t lines = 0, per_line = SIZE_MAX, stride = 1, taken = 0;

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
			taken = 0;
		}
		if (lines % stride || taken++ >= per_line)
			continue;
		PUSH(s->live, s->probes.n);
		PUSH(s->probes,
		     (struct probe){ *p, owner, .value = d->grams[p->gram] });
	}
	s->stale = true;
}

/* The places that seem to have any phrase, with room for bad luck. */
static size_t noise(const struct prefilter *s)
{
	return 2 * s->texts / WRONG_ONCE_IN;
}

static bool is_given_up(const struct prefilter *s, const struct probe *p)
{
	return p->places > PLACES_MAX + noise(s);
}

/* Lays the live probes out as if they were the grams of words. */
static void pack(struct prefilter *s)
{
	size_t n = 0;

	free(s->values);
	free(s->hits);
	s->values = xcalloc(s->live.n + GRAMS, sizeof(*s->values));
	s->hits = xmalloc(s->live.n / GRAMS + 1);
	EACH (i, s->live)
		if (!is_given_up(s, &s->probes.v[*i])) {
			s->values[n] = s->probes.v[*i].value;
			s->live.v[n++] = *i;
		}
	s->live.n = n;
	s->stale = false;
}

void prefilter_pass(struct prefilter *s, struct span fingerprint)
{
	size_t words;

	if (s->stale)
		pack(s);
	s->hit.n = 0;
	words = (s->live.n + GRAMS - 1) / GRAMS;
	if (words)
		fingerprint_probe(fingerprint, s->values, words, s->hits);
	for (size_t i = 0; i < words; i++)
		for (unsigned bits = s->hits[i], k = 0; bits; bits >>= 1, k++)
			if (bits & 1)
				PUSH(s->hit, s->live.v[i * GRAMS + k]);
}

void prefilter_note(struct prefilter *s, size_t probe, struct holder holder)
{
	struct probe *p = &s->probes.v[probe];
	bool known = false;

	if (is_given_up(s, p))
		return;
	EACH (h, p->holders)
		known |= h->place == holder.place;
	p->places += !known;
	if (!known || p->holders.n < HOLDERS_MAX)
		PUSH(p->holders, holder);
	if (is_given_up(s, p)) {
		p->holders.n = 0;
		s->stale = true;
	}
}

bool prefilter_is_rare(const struct prefilter *s, const struct probe *p,
		       size_t copies)
{
	return !is_given_up(s, p) &&
	       p->places <= PLACES_RARE + noise(s) + copies;
}

void prefilter_release(struct prefilter *s)
{
	EACH (p, s->probes)
		free(p->holders.v);
	free(s->probes.v);
	free(s->hit.v);
	free(s->live.v);
	free(s->values);
	free(s->hits);
}
