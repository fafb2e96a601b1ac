#include "scanner/match/likeliest.h"

/* The percentage of a line's words that a source needs. */
#define NAMED_SHARE 25
#define UNNAMED_SHARE 60

/* With no name to go by, it needs the weight of so many phrases of its own. */
#define PHRASES 2

/* A source's name is looked for this many lines above. */
#define NAME_REACH 12

/* The best place so far, and the weight of the next best. */
struct contest {
	size_t best;
	double first, second;
};

static void enter(struct contest *t, const struct shortlist *c, size_t source,
		  double weight)
{
	if (t->first && c->sources[source].place != c->sources[t->best].place)
		t->second = MAX(t->second, MIN(t->first, weight));
	if (weight > t->first) {
		t->first = weight;
		t->best = source;
	}
}

static int word_share(const struct shortlist *c, size_t line, size_t source)
{
	struct range words = c->query->lines.v[line];
	size_t content = 0, shared = 0;

	for (size_t i = words.first; i < words.end; i++)
		if (!(c->query->words.v[i].flags & WORD_EVERYDAY)) {
			content++;
			shared += c->sources[source].hits[i] != 0;
		}
	return content ? (int)(shared * 100 / content) : 0;
}

/* Matches the line with the reading of that source's place that has most. */
static struct match match_place(const struct shortlist *c, size_t line,
				size_t source, int least)
{
	struct match m = { line, source, LINK_CONTEXT, .score = least - 1 };

	for (size_t s = 0; source < c->n && s < c->n; s++)
		if (c->sources[s].place == c->sources[source].place &&
		    word_share(c, line, s) > m.score)
			m = (struct match){ line, s, LINK_SIMILAR,
					    .score = word_share(c, line, s) };
	return m;
}

static bool is_in_name(char c)
{
	return is_alnum(c) || is_one_of(c, "_-");
}

static bool has_name(struct span text, const char *name)
{
	size_t n = strlen(name), at;

	for (; (at = span_find(text, name)) < text.n;
	     text = span_skip(text, at + n))
		if ((!at || !is_in_name(text.p[at - 1])) &&
		    (at + n == text.n ||
		     !(is_in_name(text.p[at + n]) || text.p[at + n] == '/')))
			return true;
	return false;
}

/* How much of a source's locator the text gives, from the end; or 0. */
static size_t named_length(const struct shortlist *c, size_t source,
			   struct span text)
{
	const char *locator = c->locators[source],
		   *part = strrchr(locator, '/');
	size_t length = 0;

	if (c->sources[source].kind == SOURCE_WEB)
		return has_name(text, locator) ? strlen(locator) : 0;
	if (c->sources[source].kind != SOURCE_FILE || !part ||
	    !strchr(part, '.'))
		return 0;
	while (part && has_name(text, part + 1)) {
		length = strlen(part);
		part = memrchr(locator, '/', (size_t)(part - locator));
	}
	return length;
}

static struct contest find_named(const struct shortlist *c, size_t line)
{
	struct contest t = { .best = SIZE_MAX };

	for (size_t s = 0; s < c->n; s++)
		enter(&t, c, s, (double)named_length(c, s, c->lines[line]));
	if (t.first == t.second)
		t.best = SIZE_MAX;
	return t;
}

struct match likeliest_named(const struct shortlist *c, size_t line)
{
	return match_place(c, line, find_named(c, line).best, NAMED_SHARE);
}

static bool has_pair(const struct shortlist *c, size_t line, size_t source,
		     size_t word)
{
	return c->sources[source].hits[word] >> GRAM_PAIR & 1 &&
	       query_has_gram(c->query, c->query->lines.v[line], word,
			      GRAM_PAIR);
}

/* The places that have a phrase share its weight. */
static size_t find_by_phrases(const struct shortlist *c, size_t line)
{
	struct range words = c->query->lines.v[line];
	double *weights = xcalloc(c->n, sizeof(*weights));
	struct contest t = { 0 };

	for (size_t i = words.first; i < words.end; i++) {
		size_t places = 0, counted = SIZE_MAX;

		for (size_t s = 0; s < c->n; s++)
			if (has_pair(c, line, s, i) &&
			    c->sources[s].place != counted) {
				counted = c->sources[s].place;
				places++;
			}
		for (size_t s = 0; places && s < c->n; s++)
			weights[s] += has_pair(c, line, s, i) / (double)places;
	}
	for (size_t s = 0; s < c->n; s++)
		if (word_share(c, line, s) >= UNNAMED_SHARE)
			enter(&t, c, s, weights[s]);
	free(weights);
	return t.first >= PHRASES && t.first >= 2 * t.second ? t.best
							     : SIZE_MAX;
}

struct match likeliest_unnamed(const struct shortlist *c, size_t line)
{
	size_t source = find_by_phrases(c, line);

	for (size_t above = line;
	     source == SIZE_MAX && above && line - above < NAME_REACH;) {
		struct contest t = find_named(c, --above);

		source = t.best;
		if (t.first || span_starts(c->lines[above], "#"))
			break;
	}
	return match_place(c, line, source, UNNAMED_SHARE);
}
