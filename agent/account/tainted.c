#include "agent/account/tainted.h"

#include "scanner/base/clock.h"

static bool has_words(struct span line)
{
	for (size_t i = 0; i < line.n; i++)
		if (is_alpha(line.p[i]) || (unsigned char)line.p[i] >= 0x80)
			return true;
	return false;
}

/* Adds one file's revoked lines. Returns whether it has any. */
static bool add_lines(struct tainted_version *t, struct revoke_check *c,
		      const struct version_view *view, size_t file,
		      const struct descendant_lines *descent)
{
	const struct tree_file *f = &view->files.tree.v[file];
	struct line_id at = { view->version.number, file, 0 };
	size_t before = t->lines.n;
	struct file_text text;
	uint8_t *copies;

	if (f == tree_main(&view->files.tree))
		file_text_read_main(&text, c->lineage.store, f);
	else
		file_text_read(&text, c->lineage.store, f);
	copies = revoke_check_match(c, view->version.skill, at, &text.lines);
	EACH (run, *descent)
		for (size_t i = run->line;
		     run->file == file && i < text.lines.n &&
		     i < run->line + run->count;
		     i++)
			copies[i] = COPY_SENTENCE;
	for (size_t i = 0; i < text.lines.n; i++) {
		struct span line = text.lines.v[i];

		if (copies[i] != COPY_SENTENCE || !has_words(line))
			continue;
		PUSH(t->lines, span_dup(line));
		t->in_description |=
			i < text.body && !span_starts(line, "name:");
	}
	free(copies);
	file_text_release(&text);
	return t->lines.n > before;
}

static void find_lines(struct tainted_version *t, struct revoke_check *c,
		       const struct version_view *view)
{
	const struct tree *tree = &view->files.tree;
	struct descendant_lines descent = { 0 };
	bool beside = false;

	if (revoke_check_descendant(c, view->version.skill))
		descendants_lines(&c->descendants, view, &descent);
	for (size_t i = 0; i < tree->n; i++)
		if (add_lines(t, c, view, i, &descent) ||
		    revoke_check_whole_file(c, view, i))
			beside |= &tree->v[i] != tree_main(tree);
	if (beside)
		strings_release(&t->lines);
	free(descent.v);
}

/* Lines that a writer took from the source came after it had read that. */
static int64_t first_read(const struct revoke_check *c,
			  const struct version_view *view)
{
	int64_t time = NEVER;

	EACH (source, view->attribution.sources)
		if (source->time && source_spec_has_cited(&c->source, source))
			time = MIN(time, source->time);
	return time <= view->version.written ? time : 0;
}

static void judge(struct tainted_version *t, struct revoke_check *c,
		  const struct version *v)
{
	struct taint_match match = revoke_check_lineage(c, v);
	const struct version_view *view;
	struct taint recorded;

	t->earliest = v->since;
	if (match.ground >= GROUND_INFERRED) {
		/* The revoked text may have been lost since this was found. */
		recorded = taint_get(c->lineage.store, c->revocation, v);
		match = taint_match_join(match, revoke_check_text(c, v));
		if (c->text.reduced || c->text.missing)
			match = taint_match_join(match, recorded.text);
	}
	t->ground = match.ground;
	t->wrote = match.ground != GROUND_NONE && match.newest == v->number;
	if (match.ground == GROUND_NONE || match.ground == GROUND_ROOT)
		return;
	view = lineage_view(&c->lineage, v->skill, v->number);
	if (match.ground == GROUND_RECORDED && t->wrote)
		t->earliest = MAX(t->earliest, first_read(c, view));
	find_lines(t, c, view);
}

const struct tainted_version *tainted_of(struct tainted_cache *all,
					 const struct version *v)
{
	static const struct tainted_version clean = { .ground = GROUND_NONE };
	struct tainted_version *t;

	if (!v || v->change == CHANGE_REMOVED)
		return &clean;
	if (!(t = table_get(&all->by_seq, KEY(v->seq)))) {
		t = xcalloc(1, sizeof(*t));
		judge(t, all->check, v);
		table_put(&all->by_seq, KEY(v->seq), t);
	}
	return t;
}

static void tainted_free(void *t)
{
	strings_release(&((struct tainted_version *)t)->lines);
	free(t);
}

void tainted_cache_release(struct tainted_cache *all)
{
	table_release(&all->by_seq, tainted_free);
}

enum sketch_answer tainted_probe(const struct tainted_version *t,
				 struct span sketch)
{
	enum sketch_answer first =
		t->lines.n ? sketch_probe(sketch, span_of(t->lines.v[0]))
			   : SKETCH_CANNOT_TELL;

	EACH (line, t->lines)
		if (sketch_probe(sketch, span_of(*line)) != first)
			return SKETCH_CANNOT_TELL;
	return first;
}
