#include "scanner/match/query.h"

#include "scanner/text/fingerprint.h"

static void add_anchor(void *context, const char *kind, struct span token)
{
	struct query *q = context;
	struct range s = { q->anchor_words.n, 0 };

	q->anchor_words.broken = true;
	words_add(&q->anchor_words, q->hasher, token, (uint32_t)q->lines.n);
	s.end = q->anchor_words.n;
	if (!kind) {
		/* An everyday token's words are common throughout the query. */
		for (size_t i = s.first; i < s.end; i++)
			*map_at(&q->everyday, q->anchor_words.v[i].hash | 1) =
				1;
		q->anchor_words.n = s.first;
	} else if (s.end > s.first) {
		PUSH(q->anchors, s);
		PUSH(q->weak, anchors_is_weak(q->rules, kind));
	}
}

void query_init(struct query *q, const struct hasher *hasher,
		const struct anchors *rules)
{
	*q = (struct query){ .hasher = hasher, .rules = rules };
}

void query_of_line(struct query *q, const struct hasher *hasher,
		   const struct anchors *rules, struct span line)
{
	query_init(q, hasher, rules);
	query_add(q, line, false);
	query_finish(q);
}

void query_add(struct query *q, struct span line, bool follows)
{
	struct range s = { q->words.n, 0 }, anchors = { q->anchors.n, 0 };
	uint32_t number = (uint32_t)q->lines.n;

	q->words.broken |= !follows;
	strip_markup(&q->stripped, line);
	words_add(&q->words, q->hasher, buf_span(&q->stripped.text), number);
	if (q->words.n == s.first)
		words_add(&q->words, q->hasher, buf_span(&q->stripped.asides),
			  number);
	if (q->rules)
		anchors_find(q->rules, line, add_anchor, q);
	s.end = q->words.n;
	anchors.end = q->anchors.n;
	PUSH(q->lines, s);
	PUSH(q->line_anchors, anchors);
}

void query_finish(struct query *q)
{
	EACH (anchor, q->anchors) {
		anchor->first += q->words.n;
		anchor->end += q->words.n;
	}
	EACH (word, q->anchor_words)
		PUSH(q->words, *word);
	words_mark_common(&q->words, q->hasher);
	EACH (word, q->words)
		if (map_get(&q->everyday, word->hash | 1))
			word->flags |= WORD_COMMON;
	q->grams = words_grams(&q->words, q->hasher);
}

void query_release(struct query *q)
{
	free(q->words.v);
	free(q->grams);
	free(q->lines.v);
	free(q->anchors.v);
	free(q->weak.v);
	free(q->line_anchors.v);
	free(q->anchor_words.v);
	map_release(&q->everyday);
	stripped_release(&q->stripped);
}

uint8_t *query_probe(const struct query *q, struct span fingerprint)
{
	uint8_t *hits = xmalloc(q->words.n);

	fingerprint_find(fingerprint, &q->words, q->grams, hits);
	return hits;
}

size_t query_next_hit(const struct query *q, const uint8_t *hits, size_t i)
{
	static const uint8_t none[32];

	while (i + sizeof(none) <= q->words.n &&
	       !memcmp(hits + i, none, sizeof(none)))
		i += sizeof(none);
	while (i < q->words.n && !hits[i])
		i++;
	return i;
}

bool query_has_gram(const struct query *q, struct range s, size_t i,
		    enum gram kind)
{
	return q->grams[i * GRAMS + kind] &&
	       words_gram_start(&q->words, i, kind) >= s.first;
}

struct share query_share(const struct query *q, struct range s,
			 const uint8_t *hits)
{
	struct share share = { 0 };

	for (size_t i = s.first; i < s.end; i++)
		for (enum gram kind = 0; kind < GRAMS; kind++) {
			bool hit = hits[i] >> kind & 1;

			if (!query_has_gram(q, s, i, kind))
				continue;
			share.grams++;
			share.hits += hit;
			share.phrases += hit && kind >= GRAM_PAIR;
		}
	return share;
}

bool query_has_all(const struct query *q, struct range s, const uint8_t *hits)
{
	struct share share = query_share(q, s, hits);

	return share.hits == share.grams;
}

bool query_is_common(const struct query *q, struct range s)
{
	while (s.first < s.end && q->words.v[s.first].flags & WORD_COMMON)
		s.first++;
	return s.first == s.end;
}

bool query_has_anchor(const struct query *q, size_t anchor, const uint8_t *hits)
{
	struct range s = q->anchors.v[anchor];
	struct share share;

	if (!hits[s.end - 1] || (s.end - s.first == 1 && query_is_common(q, s)))
		return false;
	share = query_share(q, s, hits);
	/* Two hashes at least, since one may be there by chance. */
	return share.grams >= 2 && share.hits == share.grams;
}
