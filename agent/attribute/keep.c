#include "agent/attribute/keep.h"

#include "agent/store/session.h"

static bool has_lapsed(struct store *s, const struct writer *w, int64_t seq)
{
	return w->harness && !session_is_whole(s, w, seq);
}

static bool same_source(const struct cited *a, const struct cited *b)
{
	return a->kind == b->kind && a->skill == b->skill &&
	       a->file == b->file && str_eq(a->locator, b->locator) &&
	       str_eq(a->reader.session, b->reader.session);
}

/* Moves the source over, unless it is there, and returns where it is. */
static size_t move_source(struct attribution *a, struct cited *source)
{
	for (size_t i = 0; i < a->sources.n; i++)
		if (same_source(&a->sources.v[i], source))
			return i;
	PUSH(a->sources, *source);
	*source = (struct cited){ 0 };
	return a->sources.n - 1;
}

void keep_origins(struct store *s, const struct version *v, bool hidden,
		  struct attribution *a)
{
	int64_t seq = attribution_seq(s, v->skill, v->number);
	struct attribution old;
	bool *lapsed;  /* for each old source */
	size_t *moved; /* for each old source, its new index plus one */

	if (!seq)
		return;
	attribution_get(s, v->skill, v->number, &old);
	moved = xcalloc(old.sources.n, sizeof(*moved));
	lapsed = xcalloc(old.sources.n, sizeof(*lapsed));
	for (size_t i = 0; i < old.sources.n; i++) {
		lapsed[i] = has_lapsed(s, &old.sources.v[i].reader, seq);
		if (lapsed[i])
			moved[i] = move_source(a, &old.sources.v[i]) + 1;
	}
	EACH (c, old.citations) {
		if (!lapsed[c->source] && !(hidden && c->hidden))
			continue;
		if (!moved[c->source])
			moved[c->source] =
				move_source(a, &old.sources.v[c->source]) + 1;
		c->source = moved[c->source] - 1;
		PUSH(a->citations, *c);
		a->limits |= old.limits & (LIMIT_ORIGINS | LIMIT_SOURCE_TEXT);
	}
	if (hidden)
		a->limits |= old.limits & (LIMIT_LOOKUPS | LIMIT_ADDED_TEXT);
	if (has_lapsed(s, &old.writer, seq)) {
		writer_release(&a->writer);
		a->writer = old.writer;
		old.writer = (struct writer){ 0 };
		a->unlisted = MAX(a->unlisted, old.unlisted);
		a->partial |= old.partial;
		a->limits |= old.limits;
	}
	free(moved);
	free(lapsed);
	attribution_release(&old);
}
