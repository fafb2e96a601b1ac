#include "scanner/attribute/draft.h"

#include "scanner/text/print.h"

/* The words of an everyday token are common, wherever the draft has them. */
static void mark_everyday(struct draft *d, struct stretch token)
{
	for (size_t k = token.first; k < token.end; k++)
		*map_at(&d->everyday, d->anchor_words.v[k].hash | 1) = 1;
	d->anchor_words.n = token.first;
}

static void add_anchor(void *context, const char *kind, struct span token)
{
	struct draft *d = context;
	struct stretch s = { d->anchor_words.n, 0 };

	d->anchor_words.broken = true;
	words_add(&d->anchor_words, d->scheme, token, (uint32_t)d->lines.n);
	s.end = d->anchor_words.n;
	if (!kind) {
		mark_everyday(d, s);
	} else if (s.end > s.first) {
		PUSH(d->anchors, s);
		PUSH(d->weak, anchors_is_weak(d->rules, kind));
	}
}

void draft_add(struct draft *d, struct span line, bool follows)
{
	struct stretch s = { d->words.n, 0 }, anchors = { d->anchors.n, 0 };
	uint32_t number = (uint32_t)d->lines.n;

	d->words.broken |= !follows;
	decode(&d->decoded, line);
	words_add(&d->words, d->scheme, buf_span(&d->decoded.text), number);
	if (d->words.n == s.first)
		words_add(&d->words, d->scheme, buf_span(&d->decoded.asides),
			  number);
	if (d->rules)
		anchors_find(d->rules, line, add_anchor, d);
	s.end = d->words.n;
	anchors.end = d->anchors.n;
	PUSH(d->lines, s);
	PUSH(d->line_anchors, anchors);
}

void draft_finish(struct draft *d)
{
	EACH (anchor, d->anchors) {
		anchor->first += d->words.n;
		anchor->end += d->words.n;
	}
	EACH (word, d->anchor_words)
		PUSH(d->words, *word);
	words_mark_common(&d->words, d->scheme);
	EACH (word, d->words)
		if (map_get(&d->everyday, word->hash | 1))
			word->flags |= WORD_COMMON;
	d->grams = words_grams(&d->words, d->scheme);
}

void draft_release(struct draft *d)
{
	free(d->words.v);
	free(d->grams);
	free(d->lines.v);
	free(d->anchors.v);
	free(d->weak.v);
	free(d->line_anchors.v);
	free(d->anchor_words.v);
	map_release(&d->everyday);
	decoded_release(&d->decoded);
}

uint8_t *draft_probe(const struct draft *d, struct span print)
{
	uint8_t *hits = xmalloc(d->words.n);

	print_probe(print, d->grams, d->words.n, hits);
	return hits;
}

bool draft_has_gram(const struct draft *d, struct stretch s, size_t i,
		    enum gram kind)
{
	return d->grams[i * GRAMS + kind] &&
	       words_gram_start(&d->words, i, kind) >= s.first;
}

struct share draft_share(const struct draft *d, struct stretch s,
			 const uint8_t *hits)
{
	struct share share = { 0 };

	for (size_t i = s.first; i < s.end; i++)
		for (enum gram kind = 0; kind < GRAMS; kind++) {
			bool hit = hits[i] >> kind & 1;

			if (!draft_has_gram(d, s, i, kind))
				continue;
			share.grams++;
			share.hits += hit;
			share.phrases += hit && kind >= GRAM_PAIR;
		}
	return share;
}

bool draft_is_plain(const struct draft *d, struct stretch s)
{
	while (s.first < s.end && d->words.v[s.first].flags & WORD_COMMON)
		s.first++;
	return s.first == s.end;
}

bool draft_has_anchor(const struct draft *d, size_t anchor, const uint8_t *hits)
{
	struct stretch s = d->anchors.v[anchor];
	struct share share;

	if (!hits[s.end - 1] || (s.end - s.first == 1 && draft_is_plain(d, s)))
		return false;
	share = draft_share(d, s, hits);
	/* Two hashes at least, since one may be there by chance. */
	return share.grams >= 2 && share.hits == share.grams;
}
