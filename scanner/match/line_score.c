#include "scanner/match/line_score.h"

#include "scanner/match/copy.h"
#include "scanner/match/similarity.h"

/* What anchors add to a line, and the most places that an operative one has. */
#define ANCHOR_BITS 12.0
#define OPERATIVE_PLACES 2

/* What a reworded line needs of its own, and with its neighbours' help. */
#define OWN_BITS 5.0
#define SIMILAR_BITS 9.0

/* A line lends its neighbours this share of what it has past OWN_BITS. */
#define NEIGHBOUR_SHARE 0.4

void taken_init(struct taken *s, const struct query *d)
{
	s->taken = xcalloc(d->words.n, 1);
	s->lines = xcalloc(d->lines.n, sizeof(*s->lines));
	for (size_t i = 0; i < d->lines.n; i++)
		s->lines[i] = (struct line_taken){ LINK_CONTEXT, true };
}

void taken_release(struct taken *s)
{
	free(s->taken);
	free(s->lines);
}

static bool has_anchor(const struct pairing *p, size_t anchor)
{
	return !frequency_is_stock_anchor(p->frequency, anchor) &&
	       query_has_anchor(p->query, anchor, p->source->hits) &&
	       !(p->taken && query_has_anchor(p->query, anchor, p->taken));
}

static void grade_rewording(struct line_score *b)
{
	if (b->link == LINK_CONTEXT && b->bits >= OWN_BITS &&
	    b->bits + b->nearby >= SIMILAR_BITS)
		b->link = LINK_SIMILAR;
}

void line_score_make(struct line_score *b, const struct pairing *p)
{
	const struct query *d = p->query;
	struct range anchors = d->line_anchors.v[b->line];
	struct range words = d->lines.v[b->line];
	struct copy copy = copy_find(p, words);
	bool anchored = false;

	b->operative = false;
	for (size_t a = anchors.first; a < anchors.end; a++)
		if (has_anchor(p, a)) {
			anchored = true;
			b->operative |=
				!d->weak.v[a] &&
				p->frequency->anchors[a] <= OPERATIVE_PLACES &&
				!query_is_plain(d, d->anchors.v[a]);
		}
	b->sentence = copy.sentence;
	b->score = copy.share ? copy.share : likeness_share(p, words);
	b->bits = similarity_bits(p, words) + (anchored ? ANCHOR_BITS : 0);
	b->link = copy.share ? LINK_STRONG
		  : anchored ? LINK_ANCHOR
			     : LINK_CONTEXT;
	b->nearby = 0;
	grade_rewording(b);
}

void line_score_lend(struct line_score *b, const struct line_score *neighbour)
{
	b->nearby += NEIGHBOUR_SHARE * MAX(0, neighbour->bits - OWN_BITS);
	grade_rewording(b);
}

/* Does it have all that gave the line to the sources before it? */
static bool ties(const struct pairing *p, size_t line, const struct taken *s)
{
	static const unsigned decided_by[LINKS] = {
		[LINK_STRONG] = 1 << GRAM_RUN,
		[LINK_SIMILAR] = 1 << GRAM_STEM | 1 << GRAM_PAIR,
	};
	const struct query *d = p->query;
	const uint8_t *hits = p->source->hits;
	struct range words = d->lines.v[line];
	struct range anchors = d->line_anchors.v[line];

	for (size_t a = anchors.first; a < anchors.end; a++)
		if (query_has_anchor(d, a, s->taken) &&
		    !query_has_anchor(d, a, hits))
			return false;
	for (size_t i = words.first; i < words.end; i++) {
		unsigned lacks = s->taken[i] & ~hits[i] &
				 decided_by[s->lines[line].link];

		/* The user and a page may well differ in a word or two. */
		if (d->words.v[i].flags & WORD_COMMON || s->lines[line].user)
			lacks &= ~(1U << GRAM_STEM);
		for (enum gram kind = 0; lacks; kind++, lacks >>= 1)
			if (lacks & 1 && query_has_gram(d, words, i, kind))
				return false;
	}
	return true;
}

void line_score_reduce(struct line_score *b, const struct pairing *p,
		       const struct taken *s)
{
	const struct line_taken *held = &s->lines[b->line];
	struct pairing rest = *p;
	struct line_score left = *b;

	/* A user who quotes a page among other words does not hide it. */
	if (held->link == LINK_CONTEXT || (held->user && b->sentence))
		return;
	rest.taken = s->taken;
	line_score_make(&left, &rest);
	if (b->link <= held->link && ties(p, b->line, s))
		b->operative = left.operative;
	else
		*b = left;
}

static void take_words(const struct pairing *p, struct range words,
		       struct taken *s)
{
	for (size_t i = words.first; i < words.end; i++)
		s->taken[i] |= p->source->hits[i];
}

void line_score_take(const struct line_score *b, const struct pairing *p,
		     struct taken *s)
{
	const struct query *d = p->query;
	struct range anchors = d->line_anchors.v[b->line];
	struct line_taken *held = &s->lines[b->line];

	take_words(p, d->lines.v[b->line], s);
	for (size_t a = anchors.first; a < anchors.end; a++)
		if (query_has_anchor(d, a, p->source->hits))
			take_words(p, d->anchors.v[a], s);
	held->link = MIN(held->link, b->link);
	held->user &= p->source->kind == SOURCE_USER;
}
