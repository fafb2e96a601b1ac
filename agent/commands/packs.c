#include "agent/cli/command.h"
#include "agent/cli/grid.h"
#include "agent/pack/inventory.h"
#include "agent/store/label.h"
#include "agent/store/upgrade.h"
#include "scanner/base/path.h"

/* Of a hash that is a revision, in the text. */
#define HASH_SHOWN 12

static void add_path(struct buf *out, const char *label, const char *path)
{
	buf_adds(out, label);
	path_abbreviate(out, path);
}

static void add_detail(struct grid *g, enum colour colour, const char *label,
		       struct buf *text)
{
	if (!text->n)
		return;
	grid_cell(g, DIM, "%s", label);
	grid_buf(g, colour, text);
	grid_end_row(g);
}

static void add_names(struct grid *g, const char *label,
		      const struct strings *names)
{
	struct buf text = { 0 };

	EACH (name, *names)
		buf_addf(&text, "%s%s", text.n ? ", " : "", *name);
	add_detail(g, YELLOW, label, &text);
}

/* Shortens a hash at the end of the revision. */
static int revision_width(const char *revision)
{
	size_t n = strlen(revision), digits = 0;

	while (digits < n && hex_value(revision[n - 1 - digits]) >= 0)
		digits++;
	return (int)(digits > HASH_SHOWN ? n - digits + HASH_SHOWN : n);
}

static void print_title(struct output *out, const struct installed_pack *in)
{
	const struct pack *p = in->main;
	const char *revision = p->revision ? p->revision : "revision unknown";
	struct buf count = { 0 };
	struct grid g = { 0 };

	grid_cell(&g, BOLD, "%s%s%s", p->name, p->market ? "@" : "",
		  p->market ? p->market : "");
	grid_cell(&g, CYAN, "%.*s", revision_width(revision), revision);
	label_count(&count, (struct item_count){ (int64_t)in->skills.n,
						 (int64_t)in->files.n });
	grid_buf(&g, PLAIN, &count);
	grid_end_row(&g);
	grid_print(&g, out);
}

static void print_pack(struct output *out, const struct installed_pack *in)
{
	const struct pack *p = in->main;
	struct grid g = { .indent = 2 };
	struct buf text = { 0 };

	print_title(out, in);
	add_path(&text, "", p->source ? p->source : "unknown");
	add_detail(&g, PLAIN, "source", &text);
	if (p->market && p->market_source &&
	    !str_eq(p->source, p->market_source))
		add_path(&text, "", p->market_source);
	add_detail(&g, PLAIN, "market", &text);
	buf_adds(&text, p->installer);
	if (p->record)
		add_path(&text, ", in ", p->record);
	add_detail(&g, PLAIN, p->record ? "claimed by" : "known from", &text);
	if (p->folder)
		add_path(&text, "", p->folder);
	add_detail(&g, PLAIN, "folder", &text);
	EACH (copy, in->copies) {
		add_path(&text, "", install_path(*copy));
		add_detail(&g, PLAIN, (*copy)->worktree ? "worktree" : "copy",
			   &text);
	}
	add_names(&g, "modified", &in->modified);
	add_names(&g, "missing", &in->missing);
	EACH (edit, in->left_behind) {
		buf_addf(&text, "an edit of %s", edit->name);
		add_path(&text, ", in ", edit->text);
		add_detail(&g, YELLOW, "left behind", &text);
	}
	EACH (r, in->replaced) {
		buf_addf(&text, "%s, which was ", r->name);
		if (*r->text)
			add_path(&text, "from ", r->text);
		else
			buf_adds(&text, "in no pack");
		add_detail(&g, RED, "replaced", &text);
	}
	grid_print(&g, out);
}

static void print(struct output *out, const struct pack_inventory *all)
{
	EACH (in, *all) {
		if (in > all->v)
			buf_addc(&out->text, '\n');
		print_pack(out, in);
	}
	if (all->blind)
		output_line(out, YELLOW, "%s", all->blind);
	else if (!all->n)
		output_line(out, PLAIN,
			    "no skill is in a cloned repository or in an "
			    "installer's record");
	EACH (n, all->faults) {
		struct buf path = { 0 };

		path_abbreviate(&path, n->path);
		output_line(out, YELLOW, "%s: %s", buf_str(&path), n->detail);
		buf_release(&path);
	}
}

static void encode_notes(json_object *list, const struct skill_notes *notes,
			 const char *key)
{
	EACH (note, *notes) {
		json_object *o = json_add_object(list);

		json_set_str(o, "skill", note->name);
		json_set_str(o, key, *note->text ? note->text : NULL);
	}
}

static void encode_pack(json_object *o, const struct installed_pack *in)
{
	const struct pack *p = in->main;
	json_object *copies;

	json_set_str(o, "name", p->name);
	json_set_str(o, "source", p->source);
	json_set_str(o, "revision", p->revision);
	json_set_strings(o, "skills", &in->skills);
	json_set_strings(o, "files", &in->files);
	json_set_strings(o, "modified", &in->modified);
	json_set_strings(o, "missing", &in->missing);
	encode_notes(json_set_array(o, "replaced"), &in->replaced, "source");
	encode_notes(json_set_array(o, "left_behind"), &in->left_behind,
		     "path");
	json_set_str(o, "installer", p->installer);
	json_set_bool(o, "claimed", p->record);
	json_set_str(o, "record", p->record);
	json_set_str(o, "commit", p->record ? p->commit : p->revision);
	json_set_str(o, "market", p->market);
	json_set_str(o, "market_source", p->market_source);
	json_set_str(o, "folder", p->folder);
	copies = json_set_array(o, "copies");
	EACH (copy, in->copies) {
		json_object *item = json_add_object(copies);

		json_set_str(item, "path", install_path(*copy));
		json_set_str(item, "revision", (*copy)->revision);
		json_set_bool(item, "worktree", (*copy)->worktree);
	}
}

static void encode(json_object *o, const struct pack_inventory *all)
{
	json_object *list = json_set_array(o, "packs");

	EACH (in, *all)
		encode_pack(json_add_object(list), in);
	json_set_bool(o, "blind", all->blind);
	list = json_set_array(o, "unreadable");
	EACH (n, all->faults) {
		json_object *item = json_add_object(list);

		json_set_str(item, "path", n->path);
		json_set_str(item, "cause", n->detail);
	}
}

static enum status run(struct invocation *in)
{
	struct pack_inventory all;

	pack_inventory_get(in->store, &all);
	all.blind = upgrade_blind_cause(in->store);
	OUTPUT_RESULT(in, &all, print, encode);
	pack_inventory_release(&all);
	return upgrade_is_pending(in->store) ? STATUS_BLIND : STATUS_FINE;
}

const struct command packs_command = {
	.name = "packs",
	.operands = "",
	.summary = "list what is installed, from where, and what was edited",
	.run = run,
	.reports = true,
	.queries = true,
};
