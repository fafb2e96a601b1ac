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
	uint64_t *runs; /* from words_runs() */
	VEC(struct sieve_probe) probes;
	VEC(uint64_t) grams; /* of the probes */
	bool *found;
};

static uint64_t run_gram(const struct sieve *s, size_t word)
{
	return word < s->q->words.n ? s->runs[word] : 0;
}

static bool has_run(const struct sieve *s,
		    const struct fingerprint_index *source, size_t word)
{
	const uint64_t grams[GRAMS] = { run_gram(s, word) };
	uint8_t hits;

	fingerprint_index_probe(source, grams, 1, &hits);
	return hits;
}

static bool is_short(const struct query *q, size_t line)
{
	return line < q->lines.n && query_words(q, line) > SHORT_WORD &&
	       query_words(q, line) <= SENTENCE_WORDS;
}

static bool in_sentence(const struct sieve *s,
			const struct fingerprint_index *source, size_t word)
{
	size_t n = 1;

	for (size_t i = word + 1; n < SENTENCE_GRAMS && has_run(s, source, i);
	     i++)
		n++;
	for (size_t i = word - 1; n < SENTENCE_GRAMS && has_run(s, source, i);
	     i--)
		n++;
	return n == SENTENCE_GRAMS;
}

/* Could a run cover all of the line but one word, or all of four words? */
static bool fills_line(const struct sieve *s,
		       const struct fingerprint_index *source, size_t line)
{
	struct range words = s->q->lines.v[line];
	size_t hits = 0;

	for (size_t i = words.first + 2; i < words.end; i++)
		hits += has_run(s, source, i);
	return hits >= 2 && hits + 3 >= query_words(s->q, line);
}

/* Is the line the first of enough short lines that may be copies? */
static bool starts_passage(const struct sieve *s,
			   const struct fingerprint_index *source, size_t line)
{
	size_t words = 0, enough = match_rules[MATCH_REVOKED].wrapped;

	for (; words < enough && is_short(s->q, line) &&
	       fills_line(s, source, line);
	     line++)
		words += query_words(s->q, line);
	return words >= enough;
}

static void on_hit(void *context, const struct fingerprint_index *source,
		   size_t id, size_t gram)
{
	struct sieve *s = context;
	const struct sieve_probe *p = &s->probes.v[gram];

	if (!s->found[id])
		s->found[id] = p->line == SIZE_MAX
				       ? in_sentence(s, source, p->word)
				       : starts_passage(s, source, p->line);
}

static void add_probe(struct sieve *s, size_t word, size_t line)
{
	if (!run_gram(s, word))
		return;
	PUSH(s->probes, (struct sieve_probe){ word, line });
	PUSH(s->grams, run_gram(s, word));
}

static void sieve_init(struct sieve *s, const struct query *q, bool *found)
{
	*s = (struct sieve){ .q = q,
			     .runs = words_runs(&q->words, q->hasher),
			     .found = found };
	for (size_t word = 0; word < q->words.n; word += SENTENCE_GRAMS)
		add_probe(s, word, SIZE_MAX);
	for (size_t line = 0; line < q->lines.n; line++)
		if (is_short(q, line) && is_short(q, line + 1))
			add_probe(s, q->lines.v[line].first + SHORT_WORD, line);
}

static void sieve_release(struct sieve *s)
{
	free(s->runs);
	free(s->probes.v);
	free(s->grams.v);
}

void sieve_query(struct fingerprint_set *set, const struct query *q,
		 bool *found)
{
	struct sieve s;

	sieve_init(&s, q, found);
	fingerprint_set_probe(set, s.grams.v, s.grams.n, on_hit, &s);
	sieve_release(&s);
}

bool sieve_any(const struct fingerprint_index *sources, size_t n,
	       const struct query *q)
{
	bool found = false;
	struct sieve s;

	sieve_init(&s, q, &found);
	for (size_t source = 0; source < n; source++)
		for (size_t i = 0; i < s.probes.n && !found; i++)
			if (has_run(&s, &sources[source], s.probes.v[i].word))
				on_hit(&s, &sources[source], 0, i);
	sieve_release(&s);
	return found;
}
