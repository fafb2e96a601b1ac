#include "agent/cli/pack_diff.h"

#include "agent/cli/grid.h"
#include "agent/cli/pack_operand.h"
#include "agent/lineage/limits.h"
#include "agent/store/label.h"
#include "scanner/base/path.h"
#include "scanner/base/utf8.h"
#include "scanner/shell/shell.h"

/*
 * Without --all, the summary has this many rows of each kind, and more of the
 * findings. A further row names what is left, up to NAMES_WIDTH columns.
 */
#define ROWS_MAX 4
#define FINDING_ROWS_MAX 8
/* In a summary of more items, what is only in tests and the like is folded. */
#define SHORT_SUMMARY 12
#define NAMES_WIDTH 100
#define DROPPED_LINES_MAX 20

/* Adds a name to a list that stops growing. Returns false once it has. */
static bool add_name(struct buf *list, const char *name, bool all)
{
	if (!all && list->n + strlen(name) > NAMES_WIDTH)
		return false;
	buf_addf(list, "%s%s", list->n ? ", " : "", name);
	return true;
}

static void print_heading(struct output *out, const struct pack_diff *d)
{
	const struct update *u = &d->update;
	struct buf text = { 0 };

	if (u->from && !d->local) {
		label_revision(&text, u->from);
		buf_adds(&text, " -> ");
	}
	label_revision(&text, u->to);
	buf_addf(&text, ", %s", output_time(u->to->time).s);
	if (u->to->source) {
		buf_adds(&text, ", from ");
		path_abbreviate(&text, u->to->source);
		buf_adds(&text, u->to->record ? " (claimed)" : "");
	}
	output_line(out, BOLD, "%s", buf_str(&text));
	if (d->local)
		output_line(out, PLAIN,
			    "This is the only revision on record. %s",
			    u->counts[SKILL_SAME] == u->skills.n
				    ? "It has no local edits."
			    : u->counts[SKILL_REPLACED]
				    ? "This is what became of it."
				    : "These are its local edits.");
	buf_release(&text);
}

static void row_novelty(struct grid *g, const struct novelty *n)
{
	enum colour colour = n->kind <= TRAIT_RISKY ? RED : YELLOW;
	bool quotes = n->kind <= TRAIT_RISKY && n->text;
	struct buf text = { 0 };

	if (n->kind == TRAIT_FINDING)
		grid_cell(g, colour, "%s", n->subject);
	else
		grid_cell(g, colour, "%s %s",
			  n->local     ? "local"
			  : n->changed ? "changed"
				       : "new",
			  trait_kind_name(n->kind));
	if (!n->is_file && !quotes)
		buf_addf(&text, "%s  ", n->subject);
	buf_adds(&text, n->file);
	if (n->line)
		buf_addf(&text, ":%zu", n->line);
	if (n->places > 1)
		buf_addf(&text, " and %zu more", n->places - 1);
	if (n->local)
		buf_adds(&text, ", a local edit and not the update's");
	grid_buf(g, PLAIN, &text);
	grid_end_row(g);
	if (quotes && !n->is_file) {
		grid_cell(g, PLAIN, "%s", "");
		grid_text(g, BOLD, span_trim(span_of(n->text)));
		grid_end_row(g);
	}
}

/* Returns how many were left without a row of their own. */
static size_t rows_of_kind(struct grid *g, const struct pack_diff *d,
			   enum trait_kind kind)
{
	size_t most = kind == TRAIT_FINDING ? FINDING_ROWS_MAX : ROWS_MAX;
	bool folds = kind != TRAIT_FINDING && d->summary.news.n > SHORT_SUMMARY;
	size_t rows = 0, left = 0, named = 0;
	struct buf names = { 0 };

	EACH (n, d->summary.news) {
		if (n->kind != kind)
			continue;
		if (d->all || (rows < most && (!n->minor || !folds))) {
			row_novelty(g, n);
			rows++;
		} else if (left++ == named &&
			   (kind > TRAIT_RISKY || n->is_file)) {
			named += add_name(&names,
					  n->is_file ? path_base(n->file)
						     : n->subject,
					  false);
		}
	}
	if (left) {
		grid_cell(g, DIM, "%s", rows ? "" : trait_kind_name(kind));
		grid_cell(g, DIM,
			  rows ? "and %zu more%s%s%s"
			       : "%zu in tests and the like%s%s%s",
			  left, named ? ": " : "", buf_str(&names),
			  named && named < left ? ", ..." : "");
		grid_end_row(g);
	}
	buf_release(&names);
	return left;
}

static void row_skills(struct grid *g, const struct pack_diff *d,
		       enum skill_change change)
{
	size_t count = d->update.counts[change], named = 0;
	struct buf names = { 0 }, label = { 0 };
	struct item_count items = { 0 };
	bool room = true;

	EACH (skill, d->update.skills) {
		const struct version *v = updated_version(skill);

		if (skill->change != change)
			continue;
		item_count_add(&items, v->kind);
		if (room)
			named += room = add_name(&names, v->name, d->all);
	}
	if (named < count)
		buf_addf(&names, " and %zu more", count - named);
	if (count) {
		label_count(&label, items);
		buf_addf(&label, " %s", skill_change_name(change));
		grid_buf(g, change == SKILL_REPLACED ? RED : CYAN, &label);
		grid_buf(g, PLAIN, &names);
		grid_end_row(g);
	}
}

/* Says each of the sources once, since a plugin's skills all have the same. */
static void print_other_sources(struct output *out, const struct update *u)
{
	struct strings said = { 0 };
	struct buf text = { 0 };

	EACH (skill, u->skills) {
		if (!skill->other_source)
			continue;
		buf_resize(&text, 0);
		buf_adds(&text, !skill->new ? "replaced by a skill from "
				: *skill->other_source
					? "in place of a skill from "
					: "in place of a skill of your own");
		path_abbreviate(&text, skill->other_source);
		if (!strings_has(&said, buf_str(&text)))
			output_line(out, RED, "  %s", buf_str(&text));
		strings_add_once(&said, buf_str(&text));
	}
	strings_release(&said);
	buf_release(&text);
}

static void print_summary(struct output *out, const struct pack_diff *d)
{
	const struct update *u = &d->update;
	struct grid g = { .indent = 2 };
	size_t left = 0;

	if (!d->summary.news.n)
		output_line(
			out, PLAIN, "  No new hosts, commands or scripts%s.",
			d->summary.caveats.n ? " in what was compared" : "");
	for (enum trait_kind kind = 0; kind < TRAIT_NONE; kind++)
		left += rows_of_kind(&g, d, kind);
	for (enum skill_change change = 0; change < SKILL_SAME; change++)
		row_skills(&g, d, change);
	grid_print(&g, out);
	print_other_sources(out, u);
	if (u->counts[SKILL_SAME] == u->skills.n)
		output_line(out, PLAIN, "  No skill changed.");
	if (left)
		output_line(out, DIM, "  --all lists each with its place.");
}

static void add_word(struct buf *out, const char *path, int64_t number)
{
	struct buf shown = { 0 };
	struct span rest;

	path_abbreviate(&shown, path);
	if (number)
		buf_addf(&shown, "@%lld", (long long)number);
	rest = buf_span(&shown);
	buf_addc(out, ' ');
	if (span_starts(rest, "~/")) {
		buf_adds(out, "~/");
		rest = span_skip(rest, 2);
	}
	if (span_word(rest, "/.-_@+").n == rest.n)
		buf_add(out, rest);
	else
		shell_quote(out, rest);
	buf_release(&shown);
}

/* The command that shows the edit or, with `apply`, makes it again. */
static char *edit_command(const struct dropped_edit *edit, bool apply)
{
	struct buf text = { 0 };

	if (apply && (!edit->now.skill || edit->is_back || edit->mixed))
		return NULL;
	buf_addf(&text, "skilltrail diff --skill%s", apply ? " --raw" : "");
	add_word(&text, edit->original.path, edit->original.number);
	add_word(&text, edit->edited.path, edit->edited.number);
	if (apply) {
		char *folder = version_folder(&edit->now);

		buf_adds(&text, " | patch -p1 -F3 --no-backup-if-mismatch -d");
		add_word(&text, folder, 0);
		free(folder);
	}
	return buf_detach(&text);
}

static void print_dropped_file(struct output *out, const struct pack_diff *d,
			       const struct dropped_file *f)
{
	size_t shown = d->all ? f->lines.n : MIN(f->lines.n, DROPPED_LINES_MAX);

	if (f->remark || !f->lines.n)
		output_line(out, PLAIN, "  %s: %s", f->path, f->remark);
	else
		output_line(out, PLAIN, "  %s:%zu", f->path,
			    f->lines.v->number);
	for (size_t i = 0; i < shown; i++) {
		const struct dropped_line *line = &f->lines.v[i];
		struct buf safe = { 0 };

		buf_addc(&safe, line->returned ? '+' : '-');
		utf8_escape(&safe, buf_span(&line->text));
		output_paint(out, line->returned ? GREEN : RED,
			     buf_span(&safe));
		buf_addc(&out->text, '\n');
		buf_release(&safe);
	}
	if (shown < f->lines.n)
		output_line(out, DIM, "  and %zu more", f->lines.n - shown);
}

static void print_dropped(struct output *out, const struct pack_diff *d,
			  const struct dropped_edit *edit)
{
	char *show = edit_command(edit, false),
	     *apply = edit_command(edit, true);
	struct buf by = { 0 };

	label_revision(&by, edit->by);
	buf_addc(&out->text, '\n');
	output_line(out, RED, "%s dropped a local edit to %s, made %s",
		    buf_str(&by), edit->edited.name,
		    output_time(edit->edited.time).s);
	EACH (f, edit->files)
		print_dropped_file(out, d, f);
	if (edit->mixed)
		output_line(
			out, DIM,
			"  note: it was first seen together with an update, "
			"whose lines cannot always be told from it");
	if (edit->is_back)
		output_line(out, GREEN, "  %s@%lld has it again",
			    edit->now.name, (long long)edit->now.number);
	output_line(out, DIM, "  to %s: %s", apply ? "bring it back" : "see it",
		    apply ? apply : show);
	buf_release(&by);
	free(show);
	free(apply);
}

/* What `restore` wrote is an older revision's text, and is only named. */
static void print_all_dropped(struct output *out, const struct pack_diff *d)
{
	struct buf names = { 0 };
	size_t restored = 0, named = 0;

	EACH (edit, d->update.dropped)
		if (d->all || !edit->edited.operation ||
		    d->update.dropped.n <= ROWS_MAX)
			print_dropped(out, d, edit);
		else if (restored++ == named)
			named += add_name(&names, edit->edited.name, false);
	if (restored) {
		buf_addc(&out->text, '\n');
		output_line(out, RED,
			    "The update undid what skilltrail had changed in "
			    "%zu skill%s: %s%s",
			    restored, plural((int64_t)restored),
			    buf_str(&names), named < restored ? ", ..." : "");
		output_line(out, DIM, "  --all shows the lines.");
	}
	buf_release(&names);
}

void pack_diff_print(struct output *out, const struct pack_diff *d)
{
	print_heading(out, d);
	if (!d->local || d->patch.n)
		print_summary(out, d);
	EACH (caveat, d->summary.caveats)
		output_line(out, DIM, "  note: %s", *caveat);
	print_all_dropped(out, d);
	if (d->patch.n)
		buf_addc(&out->text, '\n');
	if (d->raw && !out->terminal)
		buf_add(&out->text, buf_span(&d->patch));
	else
		output_patch(out, buf_span(&d->patch));
}

void encode_updated_skills(json_object *o, const struct update *u)
{
	for (enum skill_change change = 0; change < SKILL_SAME; change++) {
		json_object *list =
			json_set_array(o, skill_change_name(change));

		EACH (skill, u->skills)
			if (skill->change == change)
				json_add_str(list,
					     updated_version(skill)->name);
	}
}

static void encode_dropped_file(json_object *o, const struct dropped_file *f)
{
	json_object *lines = json_set_array(o, "lines");

	json_set_str(o, "file", f->path);
	json_set_str(o, "remark", f->remark);
	EACH (line, f->lines) {
		json_object *item = json_add_object(lines);

		json_set_str(item, "change",
			     line->returned ? "returned" : "lost");
		json_set_int(item, "line", (int64_t)line->number);
		json_set(item, "text", json_string(buf_span(&line->text)));
	}
}

void encode_dropped(json_object *o, const struct update *u, bool with_lines)
{
	json_object *list = json_set_array(o, "dropped"), *files;

	EACH (edit, u->dropped) {
		char *show = edit_command(edit, false);
		char *apply = edit_command(edit, true);

		o = json_add_object(list);
		version_describe_name(o, &edit->edited);
		json_set_int(o, "against", edit->original.number);
		json_set_int(o, "dropped_by", edit->by->number);
		json_set_bool(o, "is_back", edit->is_back);
		json_set_str(o, "show", show);
		json_set_str(o, "bring_back", apply);
		files = with_lines ? json_set_array(o, "files") : NULL;
		EACH (f, edit->files)
			if (files)
				encode_dropped_file(json_add_object(files), f);
		free(show);
		free(apply);
	}
}

static void encode_novelty(json_object *o, const struct update *u,
			   const struct novelty *n)
{
	const struct updated_skill *skill = update_skill_at(u, n->file);

	json_set_str(o, "kind", trait_kind_name(n->kind));
	json_set_str(o, "subject", n->subject);
	json_set_bool(o, "changed", n->changed);
	json_set_bool(o, "local", n->local);
	json_set_str(o, "skill", skill ? skill->to.name : NULL);
	json_set_str(o, "file", n->file);
	json_set(o, "line",
		 n->line ? json_object_new_int64((int64_t)n->line) : NULL);
	json_set_str(o, "text", n->text);
	json_set_int(o, "places", (int64_t)n->places);
}

void pack_diff_encode(json_object *o, const struct pack_diff *d)
{
	const struct update *u = &d->update;
	json_object *list;

	encode_pack_name(o, u->to);
	encode_revision(json_set_object(o, "to"), u->to);
	if (u->from)
		encode_revision(json_set_object(o, "from"), u->from);
	else
		json_set(o, "from", NULL);
	json_set_bool(o, "local", d->local);
	list = json_set_array(o, "new");
	EACH (n, d->summary.news)
		encode_novelty(json_add_object(list), u, n);
	encode_updated_skills(o, u);
	encode_dropped(o, u, true);
	json_set_strings(o, "caveats", &d->summary.caveats);
	json_set(o, "diff", json_string(buf_span(&d->patch)));
	limits_describe(o,
			&(struct version){ .name = u->to->name,
					   .path = u->to->folder,
					   .number = u->to->number },
			(unsigned)d->limits);
}
