#include "agent/upkeep/traces.h"

#include "scanner/text/print.h"

void traces_add(struct traces *t, struct span line)
{
	draft_add(&t->draft, line, false);
}

void traces_finish(struct traces *t)
{
	const struct draft *d = &t->draft;

	draft_finish(&t->draft);
	EACH (line, d->lines) {
		uint64_t sample = 0;

		for (size_t i = line->end * GRAMS;
		     !sample && i > line->first * GRAMS; i--)
			sample = d->grams[i - 1];
		PUSH(t->samples, sample);
	}
	/* They are looked up as if they were the phrases of a few words. */
	while (t->samples.n % GRAMS)
		PUSH(t->samples, 0);
	t->hits = xcalloc(t->samples.n / GRAMS + 1, 1);
}

static bool has_line(const struct draft *d, struct stretch line,
		     struct span print)
{
	const uint64_t *grams = d->grams + line.first * GRAMS;
	size_t n = line.end - line.first;
	uint8_t *hits = xmalloc(n);
	bool all = true;

	print_probe(print, grams, n, hits);
	for (size_t i = 0; i < n * GRAMS; i++)
		all &= !grams[i] || hits[i / GRAMS] >> i % GRAMS & 1;
	free(hits);
	return all;
}

bool traces_in(const struct traces *t, struct span print)
{
	if (!t->samples.n)
		return false;
	print_probe(print, t->samples.v, t->samples.n / GRAMS, t->hits);
	for (size_t i = 0; i < t->draft.lines.n; i++)
		if (t->hits[i / GRAMS] >> i % GRAMS & 1 &&
		    has_line(&t->draft, t->draft.lines.v[i], print))
			return true;
	return false;
}

void traces_release(struct traces *t)
{
	draft_release(&t->draft);
	free(t->samples.v);
	free(t->hits);
}
