#include "agent/lineage/blame.h"

#include "agent/store/blob.h"
#include "agent/store/stored_text.h"
#include "scanner/base/error.h"
#include "scanner/base/utf8.h"
#include "scanner/match/overlap.h"
#include "scanner/text/fingerprint.h"
#include "scanner/text/mask.h"

/* A line that joins several lines of one skill lists that skill only once. */
static void drop_repeats(struct origins *list)
{
	size_t n = 0;

	EACH (o, *list) {
		const struct cited *s = o->source;
		bool repeat = false;

		for (size_t i = 0; s->skill && i < n && !repeat; i++)
			repeat = list->v[i].source->skill == s->skill &&
				 list->v[i].source->version == s->version;
		if (!repeat)
			list->v[n++] = *o;
	}
	list->n = n;
}

int blame_file(struct blame *b, struct lineage *l,
	       const struct version_view *view, const struct tree_file *file)
{
	struct line_id at = { view->version.number,
			      (size_t)(file - view->files.tree.v), 0 };

	*b = (struct blame){ 0 };
	l->identical = true;
	if (blob_get(l->store, &file->hash, &b->content) < 0)
		return -1;
	if (!lines_init(&b->split, buf_span(&b->content)))
		return error_invalid("'%s' is not text, and has no lines",
				     file->path);
	for (; at.line < b->split.n; at.line++) {
		struct blamed_line line = { .text = line_text(
						    b->split.v[at.line]) };
		struct line_id first = at;

		if (!at.line)
			line.text = utf8_skip_bom(line.text);
		line.version = lineage_first_written(l, view->version.skill, at)
				       .version;
		line.written =
			lineage_written_in(l, view->version.skill, &first);
		line.brought = attribution_brought(&line.written->attribution,
						   first.file, first.line);
		line.writer = view_writer(line.written, first);
		lineage_origins(l, view->version.skill, at, &line.origins);
		drop_repeats(&line.origins);
		if (span_trim(line.text).n)
			limits_of_line(&b->limits, l, view->version.skill, at,
				       false);
		PUSH(b->lines, line);
	}
	return l->damaged ? -1 : 0;
}

static void commit_free(void *commit)
{
	commit_release(commit);
	free(commit);
}

void blame_release(struct blame *b)
{
	EACH (line, b->lines)
		free(line->origins.v);
	free(b->lines.v);
	table_release(&b->commits, commit_free);
	limits_met_release(&b->limits);
	lines_release(&b->split);
	buf_release(&b->content);
}

struct quoted_source {
	const struct cited *source;
	struct store *store;
	const char *missing; /* NULL, or why the text is unavailable */
	struct quotable quotable;
	struct buf fingerprint;
	bool explained; /* for some line already */
};

static void quoted_source_free(void *value)
{
	struct quoted_source *q = value;

	quotable_release(&q->quotable);
	buf_release(&q->fingerprint);
	free(q);
}

int explainer_open(struct explainer *e, struct lineage *l,
		   const struct settings *settings)
{
	*e = (struct explainer){ .lineage = l };
	if (text_context_open(&e->context, l->store, settings) < 0)
		return -1;
	return profiles_load(&e->profiles, settings->rules_dir);
}

void explainer_close(struct explainer *e)
{
	table_release(&e->sources, quoted_source_free);
	profiles_release(&e->profiles);
	text_context_close(&e->context);
}

static void load_fingerprint(void *context, const struct stored_text_row *row)
{
	struct quoted_source *q = context;

	if (row->text.time == q->source->time &&
	    str_eq(row->locator, q->source->locator))
		stored_text_fingerprint(q->store, &row->text, &q->fingerprint);
}

static struct quoted_source *load_source(struct explainer *e,
					 const struct cited *source)
{
	uintptr_t key = (uintptr_t)source;
	struct quoted_source *q = table_get(&e->sources, KEY(key));
	struct buf text = { 0 };

	if (q)
		return q;
	q = xmalloc(sizeof(*q));
	*q = (struct quoted_source){ source, .store = e->lineage->store };
	q->missing = source_text_read(e->lineage, &e->profiles, source, &text);
	quotable_init(&q->quotable, &e->context.hasher, buf_span(&text));
	/* A line that holds a page's URL shares that URL with the page. */
	if (source->kind == SOURCE_WEB)
		buf_addf(&text, "\n%c%s", '\0', source->locator);
	if (!q->missing)
		fingerprint_make(&q->fingerprint, &e->context.hasher,
				 buf_span(&text), span_of(""));
	else if (e->context.keyed)
		stored_text_sources(q->store, source->time, load_fingerprint,
				    q);
	table_put(&e->sources, KEY(key), q);
	buf_release(&text);
	return q;
}

void explain_origin(struct explanation *out, struct explainer *e,
		    struct span line, const struct origin *origin)
{
	struct buf passage = { 0 };
	struct quoted_source *q;

	*out = (struct explanation){
		.missing = "the writer merely had it in view"
	};
	if (origin->link == LINK_CONTEXT)
		return;
	q = load_source(e, origin->source);
	overlap_find(&e->context.hasher, &e->context.anchors, line,
		     buf_span(&q->fingerprint), origin->link, &out->shared);
	quotable_find(&q->quotable, &e->context.anchors, line, &passage);
	mask_secrets(&out->passage, buf_span(&passage));
	buf_release(&passage);
	out->missing = q->missing;
	out->repeated = q->missing && q->explained;
	q->explained = true;
	if (!out->missing && !out->passage.n)
		out->missing =
			"no one passage of the source is close to the line";
}

void explanation_release(struct explanation *x)
{
	strings_release(&x->shared);
	buf_release(&x->passage);
}
