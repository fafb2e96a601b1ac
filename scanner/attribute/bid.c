#include "scanner/attribute/bid.h"

#include "scanner/attribute/copy.h"
#include "scanner/attribute/likeness.h"

/* What anchors add to a line, and the most places that an operative one has. */
#define ANCHOR_BITS 12.0
#define OPERATIVE_PLACES 2

/* What a reworded line needs of its own, and with its neighbours' help. */
#define OWN_BITS 5.0
#define SIMILAR_BITS 9.0

/* A line lends its neighbours this share of what it has past OWN_BITS. */
#define NEIGHBOUR_SHARE 0.4

void spoils_init(struct spoils *s, const struct draft *d)
{
	s->taken = xcalloc(d->words.n, 1);
	s->lines = xcalloc(d->lines.n, sizeof(*s->lines));
	for (size_t i = 0; i < d->lines.n; i++)
		s->lines[i] = (struct line_spoils){ LINK_CONTEXT, true };
}

void spoils_release(struct spoils *s)
{
	free(s->taken);
	free(s->lines);
}

static bool has_anchor(const struct pairing *p, size_t anchor)
{
	return !census_is_stock_anchor(p->census, anchor) &&
	       draft_has_anchor(p->draft, anchor, p->source->hits) &&
	       !(p->taken && draft_has_anchor(p->draft, anchor, p->taken));
}

static void grade_rewording(struct bid *b)
{
	if (b->link == LINK_CONTEXT && b->bits >= OWN_BITS &&
	    b->bits + b->nearby >= SIMILAR_BITS)
		b->link = LINK_SIMILAR;
}

void bid_make(struct bid *b, const struct pairing *p)
{
	const struct draft *d = p->draft;
	struct stretch anchors = d->line_anchors.v[b->line];
	struct stretch words = d->lines.v[b->line];
	struct copy copy = copy_find(p, words);
	bool anchored = false;

	b->operative = false;
	for (size_t a = anchors.first; a < anchors.end; a++)
		if (has_anchor(p, a)) {
			anchored = true;
			b->operative |=
				!d->weak.v[a] &&
				p->census->anchors[a] <= OPERATIVE_PLACES &&
				!draft_is_plain(d, d->anchors.v[a]);
		}
	b->sentence = copy.sentence;
	b->score = copy.share ? copy.share : likeness_share(p, words);
	b->bits = likeness_bits(p, words) + (anchored ? ANCHOR_BITS : 0);
	b->link = copy.share ? LINK_STRONG
		  : anchored ? LINK_ANCHOR
			     : LINK_CONTEXT;
	b->nearby = 0;
	grade_rewording(b);
}

void bid_lend(struct bid *b, const struct bid *neighbour)
{
	b->nearby += NEIGHBOUR_SHARE * MAX(0, neighbour->bits - OWN_BITS);
	grade_rewording(b);
}

/* Does it have all that gave the line to the sources before it? */
static bool ties(const struct pairing *p, size_t line, const struct spoils *s)
{
	static const unsigned decided_by[LINKS] = {
		[LINK_STRONG] = 1 << GRAM_RUN,
		[LINK_SIMILAR] = 1 << GRAM_STEM | 1 << GRAM_PAIR,
	};
	const struct draft *d = p->draft;
	const uint8_t *hits = p->source->hits;
	struct stretch words = d->lines.v[line];
	struct stretch anchors = d->line_anchors.v[line];

	for (size_t a = anchors.first; a < anchors.end; a++)
		if (draft_has_anchor(d, a, s->taken) &&
		    !draft_has_anchor(d, a, hits))
			return false;
	for (size_t i = words.first; i < words.end; i++) {
		unsigned lacks = s->taken[i] & ~hits[i] &
				 decided_by[s->lines[line].link];

		/* The user and a page may well differ in a word or two. */
		if (d->words.v[i].flags & WORD_COMMON || s->lines[line].user)
			lacks &= ~(1U << GRAM_STEM);
		for (enum gram kind = 0; lacks; kind++, lacks >>= 1)
			if (lacks & 1 && draft_has_gram(d, words, i, kind))
				return false;
	}
	return true;
}

void bid_reduce(struct bid *b, const struct pairing *p, const struct spoils *s)
{
	const struct line_spoils *held = &s->lines[b->line];
	struct pairing rest = *p;
	struct bid left = *b;

	/* A user who quotes a page among other words does not hide it. */
	if (held->link == LINK_CONTEXT || (held->user && b->sentence))
		return;
	rest.taken = s->taken;
	bid_make(&left, &rest);
	if (b->link <= held->link && ties(p, b->line, s))
		b->operative = left.operative;
	else
		*b = left;
}

static void take_words(const struct pairing *p, struct stretch words,
		       struct spoils *s)
{
	for (size_t i = words.first; i < words.end; i++)
		s->taken[i] |= p->source->hits[i];
}

void bid_take(const struct bid *b, const struct pairing *p, struct spoils *s)
{
	const struct draft *d = p->draft;
	struct stretch anchors = d->line_anchors.v[b->line];
	struct line_spoils *held = &s->lines[b->line];

	take_words(p, d->lines.v[b->line], s);
	for (size_t a = anchors.first; a < anchors.end; a++)
		if (draft_has_anchor(d, a, p->source->hits))
			take_words(p, d->anchors.v[a], s);
	held->link = MIN(held->link, b->link);
	held->user &= p->source->kind == SOURCE_USER;
}
