#include "scanner/attribute/match.h"

#include <math.h>

/* Copies, in words. A character of a script without spaces is half a word. */
#define LONG_RUN 8    /* a copy wherever it stands */
#define SHORT_RUN 4   /* a copy if it is nearly the whole line */
#define RARE_RUN 12   /* from here on, it counts however many places have it */
#define WHOLE_LINE 80 /* percent */

/* What more places have is in common use: an anchor or a copy, a short copy. */
#define PLACES_MAX 3
#define SCRAP_PLACES_MAX 2

/* Rewording: the weight of rare shared phrases, and the share of the line. */
#define SIMILAR_WEIGHT 3.0
#define SIMILAR_SHARE 40
#define SIMILAR_TIE 0.95

/* Of those that share a scrap of text, how much less support one may have. */
#define SUPPORT_RATIO 2

/* A source with more phrases than this shares more of them by chance. */
#define SMALL_SOURCE 300.0

struct matcher {
	const struct draft *d;
	const struct match_source *sources;
	size_t n;
	uint16_t *places; /* for each gram, how many have it */
	double *support; /* for each source, the phrases that no other place has
			  */
};

/* What one source has of the line in hand. */
struct candidate {
	size_t source;
	int copied; /* percent; 0 unless it is a copy */
	int shared; /* percent */
	double weight;
	bool sentence; /* the copy is long enough to stand alone */
	bool anchored;
};

static bool hit(const uint8_t *hits, size_t i, enum gram kind)
{
	return hits[i] >> kind & 1;
}

static bool says_something(const struct word *w)
{
	return !(w->flags & WORD_EVERYDAY);
}

static size_t halves(const struct word *w)
{
	return w->flags & WORD_GLYPH ? 1 : 2;
}

static void count_places(struct matcher *m)
{
	size_t words = m->d->words.n;
	uint8_t *seen = xcalloc(words, 1);

	m->places = xcalloc(words * GRAMS, sizeof(*m->places));
	for (size_t s = 0; s < m->n; s++) {
		if (s && m->sources[s].place != m->sources[s - 1].place)
			memset(seen, 0, words);
		for (size_t i = 0; i < words; i++) {
			unsigned fresh = m->sources[s].hits[i] & ~seen[i];

			seen[i] |= fresh;
			for (size_t g = i * GRAMS; fresh; fresh >>= 1, g++)
				m->places[g] += (fresh & 1) &&
						m->places[g] < UINT16_MAX;
		}
	}
	free(seen);
}

static double size_factor(const struct match_source *source)
{
	return 1 + log2(fmax(1, (double)source->size / SMALL_SOURCE)) / 5;
}

static void count_support(struct matcher *m)
{
	m->support = xcalloc(m->n, sizeof(*m->support));
	for (size_t s = 0; s < m->n; s++) {
		for (size_t i = 0; i < m->d->words.n; i++)
			m->support[s] += hit(m->sources[s].hits, i, GRAM_RUN) &&
					 m->places[i * GRAMS + GRAM_RUN] == 1;
		m->support[s] /= size_factor(&m->sources[s]);
	}
}

/* A stretch of words that the source has in the same order. */
struct run {
	size_t length, content; /* in halves of a word */
	unsigned places;	/* that have its rarest part */
};

static struct run measure(const struct matcher *m, struct stretch s)
{
	struct run run = { .places = UINT16_MAX };

	for (size_t i = s.first; i < s.end; i++) {
		const struct word *w = &m->d->words.v[i];

		run.length += halves(w);
		run.content += says_something(w) ? halves(w) : 0;
		if (i >= s.first + 2)
			run.places = MIN(run.places,
					 m->places[i * GRAMS + GRAM_RUN]);
	}
	return run;
}

static bool is_copy(struct run run, size_t words)
{
	return run.length >= 2 * words && run.content >= 2 * (words / 4 + 1) &&
	       (run.places <=
			(words < LONG_RUN ? SCRAP_PLACES_MAX : PLACES_MAX) ||
		run.length >= (size_t)2 * RARE_RUN);
}

/* A line too short to judge is a copy if it lies within a longer one. */
static bool lies_in_copy(const struct matcher *m, const uint8_t *hits,
			 struct stretch line)
{
	const struct draft *d = m->d;
	size_t last = d->lines.v[d->lines.n - 1].end;

	for (size_t i = line.first; i < MIN(line.first + 3, last); i++) {
		struct stretch s = { i, i + 1 };

		if (!hit(hits, i, GRAM_RUN))
			continue;
		while (s.first + RARE_RUN > i &&
		       hit(hits, s.first - 1, GRAM_RUN))
			s.first--;
		while (s.end < MIN(last, line.end + RARE_RUN) &&
		       hit(hits, s.end, GRAM_RUN))
			s.end++;
		s.first -= 2;
		if (s.end >= line.end && is_copy(measure(m, s), RARE_RUN))
			return true;
	}
	return false;
}

static void find_copy(const struct matcher *m, struct stretch line,
		      struct candidate *c)
{
	const uint8_t *hits = m->sources[c->source].hits;
	size_t words = line.end - line.first, covered = 0, done = line.first;
	bool whole = false;

	for (size_t i = line.first + 2; i < line.end; i++) {
		struct stretch s = { i - 2, i };
		struct run run;

		while (s.end < line.end && hit(hits, s.end, GRAM_RUN))
			s.end++;
		if (s.end == i)
			continue;
		run = measure(m, s);
		c->sentence |= is_copy(run, LONG_RUN);
		whole |= (s.end - s.first) * 100 >= words * WHOLE_LINE &&
			 is_copy(run, SHORT_RUN);
		covered += s.end - MAX(s.first, done);
		done = i = s.end;
	}
	if (c->sentence || whole)
		c->copied = (int)(covered * 100 / words);
	else if (words < (size_t)2 * LONG_RUN && lies_in_copy(m, hits, line))
		c->copied = 100;
}

/* "Of the file" tells nothing, unless it carries on a longer run. */
static bool is_telling(const struct matcher *m, const uint8_t *hits, size_t i,
		       enum gram kind)
{
	const struct word *last = &m->d->words.v[i];

	return kind != GRAM_RUN || hit(hits, i - 1, GRAM_RUN) ||
	       says_something(last) + says_something(last - 1) +
			       says_something(last - 2) >=
		       2;
}

static void weigh(const struct matcher *m, struct stretch line,
		  struct candidate *c)
{
	static const double worth[GRAMS] = {
		[GRAM_STEM] = 0.4, [GRAM_PAIR] = 1, [GRAM_RUN] = 0.7
	};
	const struct match_source *source = &m->sources[c->source];
	size_t content = 0, shared = 0;
	bool phrase = false;

	for (size_t i = line.first; i < line.end; i++) {
		const struct word *w = &m->d->words.v[i];

		content += says_something(w);
		shared += says_something(w) && source->hits[i];
		for (enum gram k = 0; k < GRAMS && source->hits[i]; k++) {
			if (!hit(source->hits, i, k) || !worth[k] ||
			    !draft_has_gram(m->d, line, i, k) ||
			    !is_telling(m, source->hits, i, k))
				continue;
			c->weight += worth[k] * (double)halves(w) / 2 /
				     m->places[i * GRAMS + k];
			phrase |= k != GRAM_STEM;
		}
	}
	c->shared = content ? (int)(shared * 100 / content) : 0;
	if (!phrase || c->shared < SIMILAR_SHARE)
		c->weight = 0;
	c->weight /= size_factor(source);
}

/* Two hashes at least, since one may be there by chance. */
static bool has_anchor(const struct matcher *m, size_t source,
		       struct stretch anchor)
{
	const uint8_t *hits = m->sources[source].hits;
	struct share share;

	if (!hits[anchor.end - 1])
		return false;
	share = draft_share(m->d, anchor, hits);
	return share.grams >= 2 && share.hits == share.grams;
}

/* Marks those that have the anchor, unless it is common or a copy has it. */
static void mark_anchor(const struct matcher *m, struct stretch anchor,
			struct candidate *c, size_t n)
{
	size_t places = 0, last = SIZE_MAX;

	for (size_t i = 0; i < n; i++) {
		size_t place = m->sources[c[i].source].place;

		if (!has_anchor(m, c[i].source, anchor))
			continue;
		places += place != last;
		last = place;
		if (c[i].copied || places > PLACES_MAX)
			return;
	}
	for (size_t i = 0; i < n && places; i++)
		c[i].anchored =
			c[i].anchored || has_anchor(m, c[i].source, anchor);
}

static bool has_scrap(const struct matcher *m, const struct candidate *c)
{
	return (c->copied || c->anchored) && !c->sentence &&
	       (double)m->sources[c->source].size > SMALL_SOURCE;
}

/*
 * Many long pages have the same import line or function name. Such a scrap goes
 * to those that more of the text came from. A sentence goes to all that have
 * it.
 */
static void explain_away(const struct matcher *m, struct candidate *c, size_t n)
{
	double most = 0;

	for (size_t i = 0; i < n; i++)
		if (c[i].copied || c[i].anchored)
			most = fmax(most, m->support[c[i].source]);
	for (size_t i = 0; i < n; i++)
		if (has_scrap(m, &c[i]) &&
		    most > SUPPORT_RATIO * (m->support[c[i].source] + 1))
			c[i] = (struct candidate){ .source = c[i].source };
}

static int by_merit(const void *pa, const void *pb)
{
	const struct match *a = pa, *b = pb;

	if (a->link != b->link)
		return COMPARE(a->link, b->link);
	if (a->score != b->score)
		return COMPARE(b->score, a->score);
	return COMPARE(a->source, b->source);
}

static void choose(const struct matcher *m, struct matches *out, size_t line,
		   const struct candidate *c, size_t n)
{
	size_t first = out->n;
	double best = 0;
	int most = 0;

	for (size_t i = 0; i < n; i++) {
		best = fmax(best, c[i].weight);
		most = MAX(most, c[i].copied);
	}
	for (size_t i = 0; i < n; i++) {
		struct match match = { line, c[i].source, LINK_SIMILAR,
				       c[i].shared };
		struct match *last =
			out->n > first ? &out->v[out->n - 1] : NULL;

		if (c[i].copied)
			match = (struct match){ line, c[i].source, LINK_STRONG,
						c[i].copied };
		else if (c[i].anchored)
			match.link = LINK_ANCHOR;
		else if (most >= WHOLE_LINE || c[i].weight < SIMILAR_WEIGHT ||
			 c[i].weight < best * SIMILAR_TIE)
			continue;
		if (!last || m->sources[last->source].place !=
				     m->sources[match.source].place)
			PUSH(*out, match);
		else if (by_merit(&match, last) < 0)
			*last = match;
	}
	if (out->n - first > 1)
		qsort(out->v + first, out->n - first, sizeof(*out->v),
		      by_merit);
	out->n = MIN(out->n, first + MATCHES_MAX);
}

void match_lines(struct matches *out, const struct draft *d,
		 const struct match_source *sources, size_t n,
		 match_filter *allowed, void *context)
{
	struct matcher m = { .d = d, .sources = sources, .n = n };
	struct candidate *c = xcalloc(n, sizeof(*c));
	size_t anchor = 0;

	count_places(&m);
	count_support(&m);
	for (size_t line = 0; line < d->lines.n; line++) {
		struct stretch words = d->lines.v[line];
		size_t count = 0;

		for (size_t s = 0; s < n && words.end > words.first; s++) {
			if (!allowed(context, line, s))
				continue;
			c[count] = (struct candidate){ .source = s };
			find_copy(&m, words, &c[count]);
			weigh(&m, words, &c[count++]);
		}
		for (; anchor < d->anchors.n &&
		       d->words.v[d->anchors.v[anchor].first].line == line;
		     anchor++)
			mark_anchor(&m, d->anchors.v[anchor], c, count);
		explain_away(&m, c, count);
		choose(&m, out, line, c, count);
	}
	free(c);
	free(m.places);
	free(m.support);
}
