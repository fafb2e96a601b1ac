#include "agent/revoke/revoked_files.h"

#include <unistd.h>

#include "agent/revoke/check.h"
#include "scanner/base/path.h"
#include "scanner/harness/profile.h"

#define GOES "%s goes with it; 'rebuild' brings both back, less revoked lines"
#define STAYS "%s stays, and sessions that work there still load it"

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

static void find_instruction_names(struct strings *out, const char *rules_dir)
{
	struct profiles profiles = { 0 };

	/* No check is needed: the engine has just loaded the same rules. */
	profiles_load(&profiles, rules_dir);
	EACH (profile, profiles)
		EACH (name, profile->loading.files.instructions.project)
			strings_add_once(out, *name);
	profiles_release(&profiles);
}

/* Is there such a file in the skill's folder, and does the part move it? */
static bool find_entry(const struct part *part, const char *name, bool *moves)
{
	char *path = path_join(part->path, name);
	bool there = access(path, F_OK) == 0;

	*moves = false;
	EACH (step, part->steps)
		*moves |= step->to && path_below(path, step->path);
	free(path);
	return there;
}

void revoked_files_note_instructions(struct plan *p,
				     const struct settings *settings)
{
	struct strings names = { 0 };
	bool moves;

	EACH (part, p->op.parts) {
		if (part->kind != KIND_SKILL || part->fault ||
		    !find_entry(part, ".git", &moves) || moves)
			continue;
		if (!names.n)
			find_instruction_names(&names, settings->rules_dir);
		EACH (name, names)
			if (find_entry(part, *name, &moves))
				plan_note(part, moves ? GOES : STAYS, *name);
	}
	strings_release(&names);
}
