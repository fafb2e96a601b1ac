#include "agent/rewind/answers.h"

#include "scanner/base/path.h"

static void add_action(json_object *list, const char *verb, const char *path,
		       const char *to)
{
	json_object *o = json_add_object(list);

	json_set_str(o, "do", verb);
	json_set_str(o, "path", path);
	json_set_str(o, "to", to);
}

static void add_step(json_object *list, const struct step *step)
{
	struct tree_pair at = { 0 };

	if (step->to)
		add_action(list, "move", step->path, step->to);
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

static void add_part(json_object *o, const struct part *part)
{
	json_object *actions, *notes;

	json_set_str(o, "skill", part->name);
	json_set_str(o, "path", part->path);
	json_set_int(o, "version", part->basis ? part->basis : part->was);
	json_set_str(o, "error", part->error ? part->error : part->fault);
	actions = json_set_array(o, "actions");
	notes = json_set_array(o, "notes");
	if (part->error)
		return;
	EACH (step, part->steps)
		add_step(actions, step);
	EACH (note, part->notes)
		json_add(notes, json_string(span_of(*note)));
}

void answer_operation(json_object *o, const struct operation *op)
{
	json_object *changes = json_set_array(o, "changes");

	json_set(o, "operation", op->id ? json_object_new_int64(op->id) : NULL);
	EACH (part, op->parts)
		add_part(json_add_object(changes), part);
}

void answer_unfinished(json_object *o, struct store *s)
{
	struct operation op;

	if (!operation_unfinished(s, &op)) {
		json_set(o, "unfinished", NULL);
		return;
	}
	o = json_set_object(o, "unfinished");
	json_set_int(o, "operation", op.id);
	json_set_str(o, "action", op.action);
	json_set_str(o, "subject", op.subject);
	json_set_time(o, "time", op.time);
	operation_release(&op);
}
