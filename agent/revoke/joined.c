#include "agent/revoke/joined.h"

/* A version that dropped more lines than this rewrote the file. */
#define LOST_MAX 256

void joiner_release(struct joiner *j)
{
	free(j->lost.v);
}

/* Gives what is left of `line` without `end` at its start or at its end. */
static bool without_end(struct span line, struct span end, struct span *rest)
{
	if (!end.n || end.n >= line.n)
		return false;
	if (span_eq(span_take(line, end.n), end))
		*rest = span_trim(span_skip(line, end.n));
	else if (span_eq(span_skip(line, line.n - end.n), end))
		*rest = span_trim(span_take(line, line.n - end.n));
	else
		return false;
	return true;
}

/*
 * A bullet, or one word such as "Note:", is worth nothing alone. Text outside
 * ASCII may have no spaces between its words, so it always counts.
 */
static bool has_phrase(struct span text)
{
	size_t words = 0;

	for (size_t i = 0; i < text.n; i++) {
		if (text.p[i] & 0x80)
			return true;
		words +=
			is_alnum(text.p[i]) && (!i || !is_alnum(text.p[i - 1]));
	}
	return words > 1;
}

static void find_lost(struct joiner *j, const struct version_view *view,
		      size_t file)
{
	struct descendants *d = j->descendants;
	const struct file_text *before, *after;
	const struct tree_file *f = NULL;
	struct table stayed = { 0 };
	struct version parent;
	struct line_id at;

	if (j->view == view && j->file == file)
		return;
	j->view = view;
	j->file = file;
	j->lost.n = 0;
	if (version_parent(d->lineage->store, &view->version, &parent)) {
		j->parent =
			lineage_view(d->lineage, parent.skill, parent.number);
		f = tree_find(&j->parent->files.tree, view_file(view, file));
	}
	version_release(&parent);
	if (!f)
		return;
	at = (struct line_id){ j->parent->version.number,
			       (size_t)(f - j->parent->files.tree.v), 0 };
	before = descendants_text(d, j->parent, at.file);
	after = descendants_text(d, view, file);
	EACH (line, after->lines)
		table_add(&stayed, span_trim(*line));
	for (; at.line < before->lines.n && j->lost.n < LOST_MAX; at.line++) {
		struct span text = span_trim(before->lines.v[at.line]);

		if (!table_get(&stayed, text) && has_phrase(text))
			PUSH(j->lost, (struct lost_line){ text, at });
	}
	table_release(&stayed, NULL);
}

/* Did the version that brought the source in extend a clean line to do so? */
static bool extends_clean_line(struct joiner *j, int64_t skill,
			       struct span line, struct joined *out)
{
	struct descendants *d = j->descendants;

	EACH (lost, j->lost) {
		int64_t owner = j->parent->version.skill;

		if (!without_end(line, lost->text, &out->foreign) ||
		    out->foreign.n < SENTENCE_BYTES ||
		    descendants_path(d, owner, lost->at))
			continue;
		without_end(line, out->foreign, &out->own);
		if (owner == skill)
			out->from = lineage_first_written(d->lineage, skill,
							  lost->at);
		return true;
	}
	return false;
}

/* Did the line's writer take it from something that a session had read? */
static bool is_quoted(struct lineage *l, int64_t skill, struct line_id at)
{
	struct origins cited = { 0 };
	bool quoted = false;

	lineage_cited(l, skill, at, &cited);
	EACH (o, cited)
		quoted |= o->evidence == EVIDENCE_RECORDED &&
			  o->link != LINK_CONTEXT &&
			  o->source->kind != SOURCE_USER &&
			  o->source->skill != skill;
	free(cited.v);
	return quoted;
}

bool joined_split(struct joiner *j, int64_t skill, struct line_id at,
		  struct span line, struct joined *out)
{
	struct descendants *d = j->descendants;
	struct lineage *l = d->lineage;
	const struct version_view *view = lineage_written_in(l, skill, &at);
	int64_t writer = view->version.skill;
	const struct file_text *text;
	bool edited = false, quoted = false;

	*out = (struct joined){ 0 };
	line = span_trim(line);
	for (struct line_id back = at; lineage_step_back(l, writer, &back) &&
				       descendants_path(d, writer, back);
	     at = back) {
		edited = true;
		quoted |= is_quoted(l, writer, at);
	}
	view = lineage_view(l, writer, at.version);
	if (at.file >= view->files.tree.n)
		return false;
	find_lost(j, view, at.file);
	if (extends_clean_line(j, skill, line, out))
		return true;
	text = descendants_text(d, view, at.file);
	return edited && !quoted && at.line < text->lines.n &&
	       without_end(line, span_trim(text->lines.v[at.line]),
			   &out->own) &&
	       without_end(line, out->own, &out->foreign) &&
	       out->foreign.n >= SENTENCE_BYTES && has_phrase(out->own);
}
