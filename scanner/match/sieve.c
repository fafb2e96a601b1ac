/*
 * MATCH_REVOKED takes only copies, and score.c finds those by their runs: words
 * that the source has in the same order. So a match needs one of two things:
 *
 * - A run of SENTENCE_WORDS. It has SENTENCE_GRAMS grams of the kind GRAM_RUN
 *   in a row, so only one such gram in that many need be looked up.
 * - Adjacent short lines with `wrapped` words in all, each nearly filled by a
 *   run. That run has the gram that ends at the line's word SHORT_WORD.
 */
#include "scanner/match/sieve.h"

#include "scanner/match/match.h"

#define SENTENCE_GRAMS (SENTENCE_WORDS - 2)
#define SHORT_WORD 3

struct sieve_probe {
	size_t word;
	size_t line; /* SIZE_MAX unless it is a short line's */
};

struct sieve {
	const struct query *q;
	VEC(struct sieve_probe) probes;
	VEC(uint64_t) grams; /* of the probes */
	bool *found;
};

static uint64_t run_gram(const struct query *q, size_t word)
{
	return word < q->words.n ? q->grams[word * GRAMS + GRAM_RUN] : 0;
}

static bool has_run(const struct query *q,
		    const struct fingerprint_index *source, size_t word)
{
	const uint64_t grams[GRAMS] = { run_gram(q, word) };
	uint8_t hits;

	fingerprint_index_probe(source, grams, 1, &hits);
	return hits;
}

static bool is_short(const struct query *q, size_t line)
{
	return line < q->lines.n && query_words(q, line) > SHORT_WORD &&
	       query_words(q, line) <= SENTENCE_WORDS;
}

static bool in_sentence(const struct query *q,
			const struct fingerprint_index *source, size_t word)
{
	size_t n = 1;

	for (size_t i = word + 1; n < SENTENCE_GRAMS && has_run(q, source, i);
	     i++)
		n++;
	for (size_t i = word - 1; n < SENTENCE_GRAMS && has_run(q, source, i);
	     i--)
		n++;
	return n == SENTENCE_GRAMS;
}

/* Could a run cover all of the line but one word, or all of four words? */
static bool fills_line(const struct query *q,
		       const struct fingerprint_index *source, size_t line)
{
	struct range words = q->lines.v[line];
	size_t hits = 0;

	for (size_t i = words.first + 2; i < words.end; i++)
		hits += has_run(q, source, i);
	return hits >= 2 && hits + 3 >= query_words(q, line);
}

/* Is the line the first of enough short lines that may be copies? */
static bool starts_passage(const struct query *q,
			   const struct fingerprint_index *source, size_t line)
{
	size_t words = 0, enough = match_rules[MATCH_REVOKED].wrapped;

	for (;
	     words < enough && is_short(q, line) && fills_line(q, source, line);
	     line++)
		words += query_words(q, line);
	return words >= enough;
}

static void on_hit(void *context, const struct fingerprint_index *source,
		   size_t id, size_t gram)
{
	struct sieve *s = context;
	const struct sieve_probe *p = &s->probes.v[gram];

	if (!s->found[id])
		s->found[id] = p->line == SIZE_MAX
				       ? in_sentence(s->q, source, p->word)
				       : starts_passage(s->q, source, p->line);
}

static void add_probe(struct sieve *s, size_t word, size_t line)
{
	if (!run_gram(s->q, word))
		return;
	PUSH(s->probes, (struct sieve_probe){ word, line });
	PUSH(s->grams, run_gram(s->q, word));
}

void sieve_query(struct fingerprint_set *set, const struct query *q,
		 bool *found)
{
	struct sieve s = { .q = q, .found = found };

	for (size_t word = 0; word < q->words.n; word += SENTENCE_GRAMS)
		add_probe(&s, word, SIZE_MAX);
	for (size_t line = 0; line < q->lines.n; line++)
		if (is_short(q, line) && is_short(q, line + 1))
			add_probe(&s, q->lines.v[line].first + SHORT_WORD,
				  line);
	fingerprint_set_probe(set, s.grams.v, s.grams.n, on_hit, &s);
	free(s.probes.v);
	free(s.grams.v);
}
