#include "scanner/attribute/draft.h"

#include "scanner/text/print.h"

static void add_anchor(void *context, const char *kind, struct span token)
{
	struct draft *d = context;
	struct stretch s = { d->anchor_words.n, 0 };

	(void)kind;
	d->anchor_words.broken = true;
	words_add(&d->anchor_words, d->scheme, token, (uint32_t)d->lines.n);
	s.end = d->anchor_words.n;
	if (s.end > s.first)
		PUSH(d->anchors, s);
}

void draft_add(struct draft *d, struct span line, bool follows)
{
	struct stretch s = { d->words.n, 0 };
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
	PUSH(d->lines, s);
}

void draft_finish(struct draft *d)
{
	EACH (anchor, d->anchors) {
		anchor->first += d->words.n;
		anchor->end += d->words.n;
	}
	EACH (word, d->anchor_words)
		PUSH(d->words, *word);
	d->grams = words_grams(&d->words, d->scheme);
}

void draft_release(struct draft *d)
{
	free(d->words.v);
	free(d->grams);
	free(d->lines.v);
	free(d->anchors.v);
	free(d->anchor_words.v);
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
