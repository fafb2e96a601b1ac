#include "agent/cli/changes.h"

#include "agent/cli/grid.h"
#include "scanner/base/error.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"

static void row_action(struct grid *g, json_object *action, const char *skill)
{
	const char *path = json_text(action, "path").p;
	const char *below = path_below(path, skill);
	struct buf text = { 0 };

	path_abbreviate(&text, below && *below ? below : path);
	if (json_str(action, "to")) {
		buf_adds(&text, " -> ");
		path_abbreviate(&text, json_str(action, "to"));
	}
	grid_text(g, DIM, json_text(action, "do"));
	grid_text(g, PLAIN, buf_span(&text));
	grid_end_row(g);
	buf_release(&text);
}

static void row_remark(struct grid *g, enum colour colour, const char *label,
		       struct span text)
{
	grid_text(g, colour, span_of(label));
	grid_text(g, PLAIN, text);
	grid_end_row(g);
}

void print_changes(struct output *out, json_object *o)
{
	JSON_EACH (change, json_get(o, "changes")) {
		const char *path = json_text(change.v, "path").p;
		struct grid g = { .indent = 2 };
		struct buf place = { 0 };

		path_abbreviate(&place, path);
		output_line(out, YELLOW, "%s@%lld  %s",
			    json_text(change.v, "skill").p,
			    (long long)json_int(change.v, "version"),
			    buf_str(&place));
		JSON_EACH (action, json_get(change.v, "actions"))
			row_action(&g, action.v, path);
		JSON_EACH (note, json_get(change.v, "notes"))
			row_remark(&g, DIM, "note", json_text(note.v, ""));
		JSON_EACH (warning, json_get(change.v, "warnings"))
			row_remark(&g, YELLOW, "WARNING",
				   json_text(warning.v, "text"));
		if (json_str(change.v, "error"))
			row_remark(&g, RED, "FAILED",
				   json_text(change.v, "error"));
		grid_print(&g, out);
		buf_release(&place);
	}
}

void print_preview_end(struct output *out)
{
	output_line(out, BOLD, "Nothing has been changed. Add --yes to do it.");
}

void note_namesakes(struct store *s, const char *name,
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
