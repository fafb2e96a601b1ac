#include "agent/store/composed.h"

#include "agent/store/blob.h"
#include "agent/store/version.h"

static void add_ranges(struct composed_lines *t, const struct attribution *a)
{
	EACH (source, a->sources)
		if (source->bulk && !source->same)
			return;
	EACH (c, a->citations)
		if (c->link != LINK_CONTEXT && !c->hidden &&
		    c->source < a->sources.n && !a->sources.v[c->source].skill)
			PUSH(t->ranges,
			     (struct line_range){ c->file, c->line, c->count });
}

bool composed_get(struct store *s, struct version_id id,
		  struct composed_lines *t)
{
	struct attribution a = { 0 };
	struct version v = { 0 };
	struct buf bytes = { 0 };
	struct writer w = { 0 };

	*t = (struct composed_lines){ 0 };
	attribution_writer(s, id.skill, id.version, &w);
	if (w.session)
		attribution_get(s, id.skill, id.version, &a);
	add_ranges(t, &a);
	if (t->ranges.n && version_get(s, id.skill, id.version, &v) &&
	    blob_read(s, &v.tree, &bytes) == BLOB_SOUND)
		tree_decode(&t->tree, buf_span(&bytes));
	buf_release(&bytes);
	version_release(&v);
	attribution_release(&a);
	writer_release(&w);
	return t->ranges.n;
}

void composed_release(struct composed_lines *t)
{
	free(t->ranges.v);
	tree_release(&t->tree);
}

bool composed_any(struct store *s, struct version_id id)
{
	struct composed_lines t;
	bool any = composed_get(s, id, &t);

	composed_release(&t);
	return any;
}

bool composed_has(const struct composed_lines *t, const char *file, size_t line)
{
	const struct tree_file *f = tree_find(&t->tree, file);

	EACH (r, t->ranges)
		if (f && r->file == (size_t)(f - t->tree.v) && line > r->line &&
		    line <= r->line + r->count)
			return true;
	return false;
}
