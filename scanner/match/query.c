#include "scanner/match/query.h"

#include "scanner/text/fingerprint.h"

/* The words of an everyday token are common, wherever the draft has them. */
static void mark_everyday(struct query *d, struct range token)
{
	for (size_t k = token.first; k < token.end; k++)
		*map_at(&d->everyday, d->anchor_words.v[k].hash | 1) = 1;
	d->anchor_words.n = token.first;
}

static void add_anchor(void *context, const char *kind, struct span token)
{
	struct query *d = context;
	struct range s = { d->anchor_words.n, 0 };

	d->anchor_words.broken = true;
	words_add(&d->anchor_words, d->hasher, token, (uint32_t)d->lines.n);
	s.end = d->anchor_words.n;
	if (!kind) {
		mark_everyday(d, s);
	} else if (s.end > s.first) {
		PUSH(d->anchors, s);
		PUSH(d->weak, anchors_is_weak(d->rules, kind));
	}
}

void query_add(struct query *d, struct span line, bool follows)
{
	struct range s = { d->words.n, 0 }, anchors = { d->anchors.n, 0 };
	uint32_t number = (uint32_t)d->lines.n;

	d->words.broken |= !follows;
	strip_markup(&d->decoded, line);
	words_add(&d->words, d->hasher, buf_span(&d->decoded.text), number);
	if (d->words.n == s.first)
		words_add(&d->words, d->hasher, buf_span(&d->decoded.asides),
			  number);
	if (d->rules)
		anchors_find(d->rules, line, add_anchor, d);
	s.end = d->words.n;
	anchors.end = d->anchors.n;
	PUSH(d->lines, s);
	PUSH(d->line_anchors, anchors);
}

void query_finish(struct query *d)
{
	EACH (anchor, d->anchors) {
		anchor->first += d->words.n;
		anchor->end += d->words.n;
	}
	EACH (word, d->anchor_words)
		PUSH(d->words, *word);
	words_mark_common(&d->words, d->hasher);
	EACH (word, d->words)
		if (map_get(&d->everyday, word->hash | 1))
			word->flags |= WORD_COMMON;
	d->grams = words_grams(&d->words, d->hasher);
}

void query_release(struct query *d)
{
	free(d->words.v);
	free(d->grams);
	free(d->lines.v);
	free(d->anchors.v);
	free(d->weak.v);
	free(d->line_anchors.v);
	free(d->anchor_words.v);
	map_release(&d->everyday);
	stripped_release(&d->decoded);
}

uint8_t *query_probe(const struct query *d, struct span fingerprint)
{
	uint8_t *hits = xmalloc(d->words.n);

	fingerprint_probe(fingerprint, d->grams, d->words.n, hits);
	return hits;
}

bool query_has_gram(const struct query *d, struct range s, size_t i,
		    enum gram kind)
{
	return d->grams[i * GRAMS + kind] &&
	       words_gram_start(&d->words, i, kind) >= s.first;
}

struct share query_share(const struct query *d, struct range s,
			 const uint8_t *hits)
{
	struct share share = { 0 };

	for (size_t i = s.first; i < s.end; i++)
		for (enum gram kind = 0; kind < GRAMS; kind++) {
			bool hit = hits[i] >> kind & 1;

			if (!query_has_gram(d, s, i, kind))
				continue;
			share.grams++;
			share.hits += hit;
			share.phrases += hit && kind >= GRAM_PAIR;
		}
	return share;
}

bool query_is_plain(const struct query *d, struct range s)
{
	while (s.first < s.end && d->words.v[s.first].flags & WORD_COMMON)
		s.first++;
	return s.first == s.end;
}

bool query_has_anchor(const struct query *d, size_t anchor, const uint8_t *hits)
{
	struct range s = d->anchors.v[anchor];
	struct share share;

	if (!hits[s.end - 1] || (s.end - s.first == 1 && query_is_plain(d, s)))
		return false;
	share = query_share(d, s, hits);
	/* Two hashes at least, since one may be there by chance. */
	return share.grams >= 2 && share.hits == share.grams;
}
