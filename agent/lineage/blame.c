#include "agent/lineage/blame.h"

#include "agent/store/blob.h"
#include "scanner/base/error.h"
#include "scanner/base/utf8.h"

static bool same_skill(const struct cited *a, const struct cited *b)
{
	return a->skill && a->skill == b->skill && a->version == b->version;
}

/* A line that joins several lines of a skill has that skill once. */
static void drop_repeats(struct origins *list)
{
	size_t n = 0;

	EACH (o, *list) {
		size_t i = 0;

		while (i < n && !same_skill(list->v[i].source, o->source))
			i++;
		if (i == n)
			list->v[n++] = *o;
	}
	list->n = n;
}

int blame_file(struct blame *b, struct lineage *l,
	       const struct version_view *page, const struct tree_file *file)
{
	struct line_id at = { page->version.number,
			      (size_t)(file - page->state.tree.v), 0 };

	*b = (struct blame){ 0 };
	if (blob_get(l->store, &file->hash, &b->content) < 0)
		return -1;
	if (!lines_init(&b->split, buf_span(&b->content)))
		return error_invalid("'%s' is not text, and has no lines",
				     file->path);
	for (; at.line < b->split.n; at.line++) {
		struct blamed line = { .text = line_text(b->split.v[at.line]) };

		if (!at.line)
			line.text = utf8_unmarked(line.text);
		line.version = lineage_origins(l, page->version.skill, at,
					       &line.origins);
		drop_repeats(&line.origins);
		if (span_trim(line.text).n)
			limits_of_line(&b->limits, l, page->version.skill, at,
				       false);
		PUSH(b->lines, line);
	}
	return l->damaged ? -1 : 0;
}

void blame_release(struct blame *b)
{
	EACH (line, b->lines)
		free(line->origins.v);
	free(b->lines.v);
	limits_met_release(&b->limits);
	lines_release(&b->split);
	buf_release(&b->content);
}
