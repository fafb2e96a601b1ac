#include "scanner/match/match.h"

#include <math.h>

#include "scanner/match/line_score.h"
#include "scanner/match/similarity.h"

/*
 * The more one source stands out from chance, the more the others on its
 * subject have by sharing that subject. So, past LEADER_FREE times chance, the
 * leader raises the bar for the rest.
 */
#define LEADER_FREE 2.0
#define LEADER_POWER 0.6

/*
 * What one line needs to show that a source was used. To this come a bit for
 * each doubling of the lines that might have matched, and KIN_BITS for each
 * unit of kinship past KIN_FREE with the sources that were admitted before.
 */
#define ALONE_BITS 7.0
#define KIN_BITS 2.0
#define KIN_FREE 7.0

struct line_scores {
	struct line_score *v;
	size_t n, cap;
};

struct ranked_source {
	size_t source;
	bool user;
	double overlap; /* over the whole draft, as a multiple of chance */
};

struct matcher {
	const struct query *d;
	const struct match_source *sources;
	match_filter *allowed;
	void *context;

	struct frequency frequency[SOURCE_KINDS];
	struct line_scores found; /* of the sources that were used */
	uint8_t *subject;	  /* the hits of those, but for the user */
	double leader;		  /* the highest overlap among the same */
};

static struct pairing pairing_of(const struct matcher *m, size_t source)
{
	return (struct pairing){ m->d, &m->sources[source],
				 &m->frequency[m->sources[source].kind], NULL };
}

static bool is_open(const struct matcher *m, size_t line, size_t source)
{
	return m->d->lines.v[line].end > m->d->lines.v[line].first &&
	       m->allowed(m->context, line, source);
}

static int by_overlap(const void *pa, const void *pb)
{
	const struct ranked_source *a = pa, *b = pb;

	if (a->user != b->user)
		return COMPARE(b->user, a->user);
	if (a->overlap != b->overlap)
		return COMPARE(b->overlap, a->overlap);
	return COMPARE(a->source, b->source);
}

/* Returns the user first, and then those that have the most of the draft. */
static struct ranked_source *rank(const struct matcher *m, size_t n)
{
	struct ranked_source *suspects = xcalloc(n, sizeof(*suspects));
	uint8_t *firsts = similarity_firsts(m->d);

	for (size_t s = 0; s < n; s++) {
		struct pairing p = pairing_of(m, s);
		double sum = 0;

		for (size_t line = 0; line < m->d->lines.n; line++)
			if (is_open(m, line, s))
				sum += likeness_overlap(&p, m->d->lines.v[line],
							firsts);
		suspects[s] =
			(struct ranked_source){ s,
						p.source->kind == SOURCE_USER,
						sum / likeness_chance(&p) };
	}
	qsort(suspects, n, sizeof(*suspects), by_overlap);
	free(firsts);
	return suspects;
}

/* Replaces `out` with a bid for each line that the source is open to. */
static void examine(const struct matcher *m, size_t source,
		    struct line_scores *out)
{
	struct pairing p = pairing_of(m, source);

	out->n = 0;
	for (size_t line = 0; line < m->d->lines.n; line++)
		if (is_open(m, line, source)) {
			PUSH(*out, (struct line_score){ .line = line,
							.source = source });
			line_score_make(&out->v[out->n - 1], &p);
		}
}

static bool are_neighbours(const struct query *d, const struct line_score *a,
			   const struct line_score *b)
{
	size_t first = d->lines.v[b->line].first;

	return d->lines.v[a->line].end == first &&
	       !(d->words.v[first].flags & WORD_FIRST);
}

/* A reworded passage spans lines, and so may one wrapped sentence. */
static void add_neighbours(const struct query *d, struct line_scores *list)
{
	for (size_t i = 1; i < list->n; i++) {
		struct line_score *a = &list->v[i - 1], *b = &list->v[i];

		if (!are_neighbours(d, a, b))
			continue;
		line_score_lend(a, b);
		line_score_lend(b, a);
	}
}

static double alone_bits(const struct line_scores *own)
{
	return ALONE_BITS + log2((double)own->n);
}

/* Does some line show by itself that the source was used? */
static bool stands_alone(const struct matcher *m, const struct pairing *p,
			 const struct line_scores *own,
			 const struct taken *taken)
{
	struct range all = { 0, m->d->lines.v[m->d->lines.n - 1].end };
	double kin = likeness_kinship(p, all, m->subject);

	EACH (whole, *own) {
		struct line_score b = *whole;
		double elsewhere, needed;

		if (b.link == LINK_CONTEXT)
			continue;
		line_score_reduce(&b, p, taken);
		elsewhere = kin - likeness_kinship(p, m->d->lines.v[b.line],
						   m->subject);
		needed = alone_bits(own) +
			 KIN_BITS * MAX(0, elsewhere - KIN_FREE);
		if (b.sentence || b.operative ||
		    (b.link != LINK_CONTEXT && b.bits + b.nearby >= needed))
			return true;
	}
	return false;
}

/* Does it have more of the whole draft than chance would give it? */
static bool stands_out(const struct matcher *m, const struct ranked_source *s)
{
	return s->overlap >= pow(MAX(1, m->leader / LEADER_FREE), LEADER_POWER);
}

/* One line that was used says little for the others, which must stand too. */
static void drop_faint(struct line_scores *own)
{
	EACH (b, *own)
		if (b->link == LINK_SIMILAR &&
		    b->bits + b->nearby < alone_bits(own))
			b->link = LINK_CONTEXT;
}

static void admit(struct matcher *m, const struct ranked_source *s,
		  const struct line_scores *own, struct taken *taken)
{
	struct pairing p = pairing_of(m, s->source);

	EACH (b, *own)
		if (b->link != LINK_CONTEXT) {
			line_score_take(b, &p, taken);
			PUSH(m->found, *b);
		}
	if (s->user)
		return;
	m->leader = MAX(m->leader, s->overlap);
	for (size_t i = 0; i < m->d->words.n; i++)
		m->subject[i] |= p.source->hits[i];
}

static void find_used(struct matcher *m, size_t n)
{
	struct ranked_source *suspects = rank(m, n);
	struct line_scores own = { 0 };
	struct taken taken;

	taken_init(&taken, m->d);
	for (const struct ranked_source *s = suspects; s < suspects + n; s++) {
		examine(m, s->source, &own);
		add_neighbours(m->d, &own);
		if (!stands_out(m, s)) {
			struct pairing p = pairing_of(m, s->source);

			if (!stands_alone(m, &p, &own, &taken))
				continue;
			drop_faint(&own);
		}
		admit(m, s, &own, &taken);
	}
	taken_release(&taken);
	free(own.v);
	free(suspects);
}

static int by_merit(const void *pa, const void *pb)
{
	const struct line_score *a = pa, *b = pb;

	if (a->line != b->line)
		return COMPARE(a->line, b->line);
	if (a->link != b->link)
		return COMPARE(a->link, b->link);
	if (a->link == LINK_STRONG && a->score != b->score)
		return COMPARE(b->score, a->score);
	if (a->bits != b->bits)
		return COMPARE(b->bits, a->bits);
	return COMPARE(a->source, b->source);
}

/* Does the line have another reading of its place? */
static bool is_surplus(const struct matcher *m, const struct matches *out,
		       size_t first, const struct line_score *b)
{
	for (size_t i = first; i < out->n; i++)
		if (m->sources[out->v[i].source].place ==
		    m->sources[b->source].place)
			return true;
	return false;
}

static void share_out(struct matcher *m, struct matches *out)
{
	struct taken taken;
	size_t first = 0;

	taken_init(&taken, m->d);
	SORT(m->found, by_merit);
	EACH (b, m->found) {
		struct pairing p = pairing_of(m, b->source);

		if (b == m->found.v || b->line != b[-1].line)
			first = out->n;
		if (is_surplus(m, out, first, b))
			continue;
		line_score_reduce(b, &p, &taken);
		if (b->link == LINK_CONTEXT)
			continue;
		if (out->n - first == MATCHES_MAX) {
			out->cut = true;
			continue;
		}
		line_score_take(b, &p, &taken);
		PUSH(*out,
		     (struct match){ b->line, b->source, b->link, b->score });
	}
	taken_release(&taken);
}

void match_lines(struct matches *out, const struct query *d,
		 const struct match_source *sources, size_t n,
		 match_filter *allowed, void *context)
{
	struct matcher m = { .d = d,
			     .sources = sources,
			     .allowed = allowed,
			     .context = context };

	if (!d->words.n)
		return;
	m.subject = xcalloc(d->words.n, 1);
	frequency_take(m.frequency, d, sources, n);
	find_used(&m, n);
	share_out(&m, out);
	frequency_release(m.frequency);
	free(m.found.v);
	free(m.subject);
}
