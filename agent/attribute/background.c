#include "agent/attribute/background.h"

#include "agent/attribute/explained.h"

static bool is_above(const struct delta *d, const struct call_write *c)
{
	EACH (path, d->paths)
		if (path->key == c->target)
			return path->above;
	return false;
}

/* The call that was running at a time, unless two sessions' were. */
static const struct call_write *running_at(const struct authorship *a,
					   const struct delta *d, int64_t time)
{
	const struct call_write *found = NULL;

	EACH (c, a->call_writes) {
		if (!(c->flags & CALL_WRITE_BACKGROUND) ||
		    c->scope != SCOPE_TREE || time < c->started - CLOCK_TICK ||
		    time - CLOCK_TICK > c->ended || !is_above(d, c))
			continue;
		if (found && found->session != c->session)
			return NULL;
		if (!found || (found->flags & CALL_WRITE_TEXTLESS))
			found = c;
	}
	return found;
}

/*
 * Is the file left for this call to take? One that adds no lines is only if the
 * version has no writer yet.
 */
static bool is_free(const struct authorship *a, const struct delta *d,
		    const struct delta_file *f, const struct call_write *c)
{
	for (size_t i = f->first; i < f->end; i++)
		if (a->lines[i].call_write ||
		    ((c->flags & CALL_WRITE_TEXTLESS) && delta_has_words(d, i)))
			return false;
	return f->first < f->end || !a->last;
}

void background_find(struct authorship *a, struct recorder *r, struct delta *d)
{
	const struct version *v = &d->version;
	/* After a long time without a scan, some of the lines may be older. */
	bool stale =
		v->change == CHANGE_FOUND || v->written - v->since > MINUTE;

	EACH (f, d->files) {
		const struct call_write *c = running_at(a, d, f->written);

		if (!c)
			continue;
		authorship_read_lines(a, r, d);
		if (!is_free(a, d, f, c))
			continue;
		for (size_t i = f->first; i < f->end; i++)
			a->lines[i] = (struct line_author){
				.call_write = c,
				.doubtful = stale &&
					    !(c->flags & CALL_WRITE_REPLACES)
			};
		if (!a->last || c->started > a->last->started)
			a->last = c;
		/* This lets review_session() find the version again. */
		if (!c->used)
			explained_set_call_write(r->explained, c, v->seq);
	}
}

void background_describe(const struct authorship *a, struct writer *w)
{
	if (a->last && (a->last->flags & CALL_WRITE_BACKGROUND) && !w->actor)
		str_set(&w->actor, "review");
}
