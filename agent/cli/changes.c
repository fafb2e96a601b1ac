#include "agent/cli/changes.h"

#include "agent/change/uncommitted.h"
#include "agent/cli/grid.h"
#include "agent/store/label.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"

/* A brief list has this many whole moves, and as many pieces of one item. */
#define MOVES_SHOWN 10

struct path_action {
	const char *verb;
	char *path, *to;
};

/* One part of an operation, as it is listed. */
struct listed_part {
	int64_t version;
	VEC(struct path_action) actions;
	struct strings notes; /* borrowed */
	struct move_warnings warnings;
};

static void add_action(struct listed_part *l, const char *verb, char *path,
		       const char *to)
{
	PUSH(l->actions,
	     (struct path_action){ verb, path, to ? xstrdup(to) : NULL });
}

static void list_step(struct listed_part *l, const struct step *step)
{
	struct tree_pair at = { 0 };

	if (step->to)
		add_action(l, "move", xstrdup(step->path), step->to);
	EACH (after, step->after.folders) {
		const struct tree_folder *before =
			tree_find_folder(&step->before, after->path);
		const char *name = str_eq(after->path, ".") ? "" : after->path;
		char mode[16];

		snprintf(mode, sizeof(mode), "%04o", after->mode);
		if (before && before->mode != after->mode)
			add_action(l, "chmod", path_join(step->path, name),
				   mode);
	}
	while (tree_next_pair(&at, &step->before, &step->after)) {
		char *path = path_join(step->path, (at.a ? at.a : at.b)->path);

		if (!at.b)
			add_action(l, at.a->link ? "unlink" : "remove", path,
				   NULL);
		else if (at.b->link)
			add_action(l, "link", path, at.b->link);
		else
			add_action(l, at.a ? "replace" : "create", path, NULL);
	}
}

static struct listed_part list_part(const struct part *part, bool preview)
{
	struct listed_part l = { .version = part->basis ? part->basis
							: part->prior_version };

	if (part->error)
		return l;
	EACH (step, part->steps)
		list_step(&l, step);
	l.notes = part->notes;
	if (preview)
		uncommitted_warn(&l.warnings, part);
	return l;
}

static void listed_part_release(struct listed_part *l)
{
	EACH (action, l->actions) {
		free(action->path);
		free(action->to);
	}
	free(l->actions.v);
	move_warnings_release(&l->warnings);
}

static void add_row(struct grid *g, enum colour colour, const char *label,
		    const char *text)
{
	grid_text(g, colour, span_of(label));
	grid_text(g, PLAIN, span_of(text));
	grid_end_row(g);
}

static void add_actions(struct grid *g, const struct part *part,
			const struct listed_part *l, size_t most_moves)
{
	struct buf text = { 0 };
	size_t moves = 0;

	EACH (action, l->actions) {
		const char *below = path_below(action->path, part->path);

		if (str_eq(action->verb, "move") && ++moves > most_moves)
			continue;
		buf_resize(&text, 0);
		path_abbreviate(&text, below && *below ? below : action->path);
		if (action->to) {
			buf_adds(&text, " -> ");
			path_abbreviate(&text, action->to);
		}
		add_row(g, DIM, action->verb, buf_str(&text));
	}
	if (moves > most_moves) {
		buf_resize(&text, 0);
		buf_addf(&text, "%zu more; the JSON lists them",
			 moves - most_moves);
		add_row(g, DIM, "move", buf_str(&text));
	}
	buf_release(&text);
}

static bool is_plain_move(const struct part *part, const struct listed_part *l)
{
	return l->actions.n == 1 && part->steps.v->to &&
	       str_eq(l->actions.v->path, part->path) && !l->notes.n &&
	       !l->warnings.n && !part_failure(part);
}

static void print_parts(struct output *out, const struct operation *op,
			bool preview, bool brief)
{
	size_t moves = 0;

	EACH (part, op->parts) {
		struct listed_part l = list_part(part, preview);
		struct grid g = { .indent = 2 };
		struct buf text = { 0 };

		if (brief && is_plain_move(part, &l) && ++moves > MOVES_SHOWN) {
			listed_part_release(&l);
			continue;
		}
		path_abbreviate(&text, part->path);
		output_line(out, YELLOW, "%s@%lld  %s", part->name,
			    (long long)l.version, buf_str(&text));
		add_actions(&g, part, &l, brief ? MOVES_SHOWN : SIZE_MAX);
		EACH (note, l.notes)
			add_row(&g, DIM, "note", *note);
		EACH (warning, l.warnings)
			add_row(&g, YELLOW, "WARNING", warning->text);
		if (part_failure(part))
			add_row(&g, RED, "FAILED", part_failure(part));
		grid_print(&g, out);
		buf_release(&text);
		listed_part_release(&l);
	}
	if (moves > MOVES_SHOWN)
		output_line(out, PLAIN, "and %zu more, each moved whole",
			    moves - MOVES_SHOWN);
}

void print_changes(struct output *out, const struct operation *op, bool preview)
{
	print_parts(out, op, preview, false);
}

void print_changes_briefly(struct output *out, const struct operation *op)
{
	print_parts(out, op, true, true);
}

void print_part_notes(struct output *out, struct store *s,
		      const struct part *part)
{
	struct buf label = { 0 };

	if (part->error || !part->notes.n)
		return;
	label_name(&label, s, part->name, part->path);
	EACH (note, part->notes)
		output_line(out, YELLOW, "%s: %s", buf_str(&label), *note);
	buf_release(&label);
}

void encode_changes(json_object *list, const struct operation *op, bool preview)
{
	EACH (part, op->parts) {
		struct listed_part l = list_part(part, preview);
		json_object *o = json_add_object(list), *array;

		json_set_str(o, "skill", part->name);
		json_set_str(o, "kind", item_kind_name(part->kind));
		json_set_str(o, "path", part->path);
		json_set_int(o, "version", l.version);
		json_set_str(o, "error", part_failure(part));
		array = json_set_array(o, "actions");
		EACH (action, l.actions) {
			json_object *item = json_add_object(array);

			json_set_str(item, "do", action->verb);
			json_set_str(item, "path", action->path);
			json_set_str(item, "to", action->to);
		}
		json_set_strings(o, "notes", &l.notes);
		array = json_set_array(o, "warnings");
		EACH (warning, l.warnings)
			move_warning_encode(json_add_object(array), warning);
		listed_part_release(&l);
	}
}

void encode_operation(json_object *o, const struct operation *op, bool preview)
{
	json_set_bool(o, "preview", preview);
	json_set(o, "operation", op->id ? json_object_new_int64(op->id) : NULL);
	encode_changes(json_set_array(o, "changes"), op, preview);
}

void print_preview_end(struct output *out)
{
	output_line(out, BOLD, "Nothing has been changed. Add --yes to do it.");
}

void note_same_name(struct store *s, const char *name,
		    const struct version *chosen)
{
	struct versions named = { 0 };

	versions_named(s, name, &named);
	EACH (v, named)
		if (chosen->skill && v->skill != chosen->skill &&
		    v->change == CHANGE_REMOVED)
			log_note("another '%s' is out of service; name it by "
				 "its path, %s",
				 name, v->path);
	versions_release(&named);
}

int parse_id(const char *text, int64_t *id)
{
	if (span_number(span_of(text), id) && *id)
		return 0;
	return error_invalid("'%s' is not an id, which is a number", text);
}
