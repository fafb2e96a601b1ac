#include "agent/forget/fingerprints.h"

#include "scanner/text/fingerprint.h"

/* The phrases of a text take many times its size, so they are not kept. */
static void take_line(struct traces *t, struct span line)
{
	const struct hasher *hasher = t->query.hasher;

	query_release(&t->query);
	t->query = (struct query){ .hasher = hasher };
	query_add(&t->query, line, false);
	query_finish(&t->query);
}

void traces_add(struct traces *t, struct span line)
{
	uint64_t sample = 0;

	take_line(t, line);
	for (size_t i = t->query.words.n * GRAMS; !sample && i; i--)
		sample = t->query.grams[i - 1];
	buf_add(&t->text, line);
	PUSH(t->ends, t->text.n);
	PUSH(t->samples, sample);
}

void traces_finish(struct traces *t)
{
	/* They are looked up as if they were the phrases of a few words. */
	while (t->samples.n % GRAMS)
		PUSH(t->samples, 0);
	t->hits = xcalloc(t->samples.n / GRAMS + 1, 1);
}

static bool has_line(struct traces *t, size_t line, struct span fingerprint)
{
	struct span upto = span_take(buf_span(&t->text), t->ends.v[line]);
	const uint64_t *grams;
	bool all = true;
	uint8_t *hits;
	size_t n;

	take_line(t, span_skip(upto, line ? t->ends.v[line - 1] : 0));
	grams = t->query.grams;
	n = t->query.words.n;
	hits = xmalloc(n);
	fingerprint_probe(fingerprint, grams, n, hits);
	for (size_t i = 0; i < n * GRAMS; i++)
		all &= !grams[i] || hits[i / GRAMS] >> i % GRAMS & 1;
	free(hits);
	return all;
}

bool traces_in(struct traces *t, struct span fingerprint)
{
	if (!t->samples.n)
		return false;
	fingerprint_probe(fingerprint, t->samples.v, t->samples.n / GRAMS,
			  t->hits);
	for (size_t i = 0; i < t->ends.n; i++)
		if (t->hits[i / GRAMS] >> i % GRAMS & 1 &&
		    has_line(t, i, fingerprint))
			return true;
	return false;
}

void traces_release(struct traces *t)
{
	query_release(&t->query);
	buf_release(&t->text);
	free(t->ends.v);
	free(t->samples.v);
	free(t->hits);
}
