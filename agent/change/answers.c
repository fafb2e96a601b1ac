#include "agent/change/answers.h"

#include "agent/change/uncommitted.h"
#include "agent/revoke/resolve.h"
#include "scanner/base/path.h"

static void add_action(json_object *list, const char *verb, const char *path,
		       const char *to)
{
	json_object *o = json_add_object(list);

	json_set_str(o, "do", verb);
	json_set_str(o, "path", path);
	json_set_str(o, "to", to);
}

static void add_mode(json_object *list, const struct step *step,
		     const struct tree_folder *after)
{
	const struct tree_folder *before =
		tree_find_folder(&step->before, after->path);
	char *path, mode[16];

	if (!before || before->mode == after->mode)
		return;
	path = path_join(step->path,
			 str_eq(after->path, ".") ? "" : after->path);
	snprintf(mode, sizeof(mode), "%04o", after->mode);
	add_action(list, "chmod", path, mode);
	free(path);
}

static void add_step(json_object *list, const struct step *step)
{
	struct tree_pair at = { 0 };

	if (step->to)
		add_action(list, "move", step->path, step->to);
	EACH (folder, step->after.folders)
		add_mode(list, step, folder);
	while (tree_next_pair(&at, &step->before, &step->after)) {
		char *path = path_join(step->path, (at.a ? at.a : at.b)->path);

		if (!at.b)
			add_action(list, at.a->link ? "unlink" : "remove", path,
				   NULL);
		else if (at.b->link)
			add_action(list, "link", path, at.b->link);
		else
			add_action(list, at.a ? "replace" : "create", path,
				   NULL);
		free(path);
	}
}

static void add_part(json_object *o, const struct part *part, bool preview)
{
	json_object *actions, *notes, *warnings;

	json_set_str(o, "skill", part->name);
	json_set_str(o, "path", part->path);
	json_set_int(o, "version", part->basis ? part->basis : part->was);
	json_set_str(o, "error", part->error ? part->error : part->fault);
	actions = json_set_array(o, "actions");
	notes = json_set_array(o, "notes");
	warnings = json_set_array(o, "warnings");
	if (part->error)
		return;
	EACH (step, part->steps)
		add_step(actions, step);
	EACH (note, part->notes)
		json_add(notes, json_string(span_of(*note)));
	if (preview)
		uncommitted_warn(warnings, part);
}

void answer_changes(json_object *list, const struct operation *op, bool preview)
{
	EACH (part, op->parts)
		add_part(json_add_object(list), part, preview);
}

void answer_operation(json_object *o, const struct operation *op, bool preview)
{
	json_set_bool(o, "preview", preview);
	json_set(o, "operation", op->id ? json_object_new_int64(op->id) : NULL);
	answer_changes(json_set_array(o, "changes"), op, preview);
}

void answer_status(json_object *o, struct store *s)
{
	struct revocation_status status;

	revocation_status_get(&status, s);
	revocation_status_encode(o, &status);
	revocation_status_release(&status);
}
