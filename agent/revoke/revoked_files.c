#include "agent/revoke/revoked_files.h"

#include "agent/revoke/check.h"

static bool has_copied_sentence(struct revoke_check *c,
				const struct version_view *view, size_t file)
{
	struct line_id first = { view->version.number, file, 0 };
	struct file_text text;
	bool has = false;

	file_text_read(&text, c->lineage.store, &view->files.tree.v[file]);
	if (text.lines.n) {
		uint8_t *copies = revoke_check_match(c, view->version.skill,
						     first, &text.lines);

		has = memchr(copies, COPY_SENTENCE, text.lines.n);
		free(copies);
	}
	file_text_release(&text);
	return has;
}

bool revoked_files(void *check, const struct version *v, struct strings *out)
{
	struct revoke_check *c = check;
	const struct version_view *view =
		lineage_view(&c->lineage, v->skill, v->number);
	struct descendant_lines lines;
	struct map descends = { 0 };

	if (source_spec_has_version(&c->source, v->skill, v->number) ||
	    revoked_text_has_file(&c->text, &v->tree))
		return true;
	descendants_lines(&c->descendants, view, &lines);
	/* A clone of a revoked skill has every file from it, good or bad. */
	EACH (run, lines)
		if (!run->path->count || c->source.version || c->source.file ||
		    !hop_is_bulk(run->path))
			*map_at(&descends, run->file + 1) = true;
	for (size_t i = 0; i < view->files.tree.n; i++)
		if (map_get(&descends, i + 1) ||
		    revoke_check_whole_file(c, view, i) ||
		    (!c->source.skill && has_copied_sentence(c, view, i)))
			strings_add(out, view_file(view, i));
	map_release(&descends);
	free(lines.v);
	return false;
}
