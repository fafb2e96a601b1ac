#include "agent/cli/command.h"
#include "agent/cli/operands.h"
#include "agent/cli/pack_diff.h"
#include "agent/cli/pack_operand.h"
#include "agent/lineage/limits.h"
#include "agent/lineage/patch.h"
#include "agent/pack/edits.h"
#include "agent/record/compare.h"
#include "scanner/base/log.h"
#include "scanner/text/mask.h"

struct diff_result {
	struct version from, to; /* `from` is all zeros for a first version */
	struct buf patch;
	int limits;
	bool raw;
};

static void print(struct output *out, const struct diff_result *r)
{
	if (r->raw && !out->terminal)
		buf_add(&out->text, buf_span(&r->patch));
	else
		output_patch(out, buf_span(&r->patch));
}

static void encode(json_object *o, const struct diff_result *r)
{
	version_describe_name(o, &r->to);
	if (r->from.skill)
		version_describe_name(json_set_object(o, "against"), &r->from);
	else
		json_set(o, "against", NULL);
	json_set(o, "diff", json_string(buf_span(&r->patch)));
	limits_describe(o, &r->to, (unsigned)r->limits);
}

static int choose(struct invocation *in, struct version *from,
		  struct version *to)
{
	if (operand_version(in->store, in->operands[in->count - 1], to) < 0)
		return -1;
	if (in->count == 2)
		return operand_version(in->store, in->operands[0], from);
	if (version_parent(in->store, to, from) && to->change == CHANGE_MOVED)
		log_note("%s@%lld moved from '%s' to '%s'", to->name,
			 (long long)to->number, from->path, to->path);
	return 0;
}

/*
 * A tree of format 1 lists runtime data and later trees do not, which is no
 * change to the skill. So the later tree is given those files unchanged.
 */
static int add_runtime(struct invocation *in, const struct tree *old,
		       struct tree *later, const char *dir)
{
	struct tree lacking = { 0 };
	struct ignore ignore;
	int rc;

	if (old->folders.n || !old->n || !later->folders.n)
		return 0;
	rc = ignore_load(&ignore, in->settings.rules_dir);
	EACH (f, *old)
		if (!tree_find(later, f->path) &&
		    compare_is_runtime(&ignore, dir, f))
			tree_add(&lacking, f);
	EACH (f, lacking)
		tree_add(later, f);
	tree_sort(later);
	tree_release(&lacking);
	ignore_release(&ignore);
	return rc;
}

static void mask(struct buf *text)
{
	struct buf exact = *text;

	*text = (struct buf){ 0 };
	mask_secrets(text, buf_span(&exact));
	buf_release(&exact);
}

static enum status diff_skill(struct invocation *in)
{
	struct diff_result r = { .raw = flag(in, "raw") };
	struct version_files before = { 0 }, after = { 0 };
	enum status status = STATUS_FAILED;

	if (choose(in, &r.from, &r.to) < 0 ||
	    (r.from.skill &&
	     version_read_files(in->store, &r.from, &before) < 0) ||
	    version_read_files(in->store, &r.to, &after) < 0 ||
	    add_runtime(in, &before.tree, &after.tree, r.to.path) < 0 ||
	    add_runtime(in, &after.tree, &before.tree, r.from.path) < 0 ||
	    (r.limits = patch_trees(&r.patch, blob_load, in->store,
				    &before.tree, &after.tree)) < 0)
		goto out;
	if (flag(in, "mask"))
		mask(&r.patch);
	OUTPUT_RESULT(in, &r, print, encode);
	status = STATUS_FINE;
out:
	buf_release(&r.patch);
	version_files_release(&before);
	version_files_release(&after);
	version_release(&r.from);
	version_release(&r.to);
	return status;
}

/* Each line is masked with those around it, which may be a private key's. */
static void mask_dropped(struct dropped_file *f)
{
	struct buf text = { 0 };
	struct span rest, piece;

	EACH (line, f->lines) {
		buf_add(&text, buf_span(&line->text));
		buf_addc(&text, '\n');
	}
	mask(&text);
	rest = buf_span(&text);
	EACH (line, f->lines) {
		buf_resize(&line->text, 0);
		if (span_cut(&rest, '\n', &piece))
			buf_add(&line->text, piece);
	}
	buf_release(&text);
}

/* `from` is NULL if the user gave one operand. */
static int choose_update(struct pack_diff *d, struct store *s,
			 const struct pack_operand *from,
			 const struct pack_operand *to)
{
	const struct pack *first = to->revisions.v, *start = NULL;

	d->local = !from && to->revisions.n == 1;
	if (d->local) {
		update_init_local(&d->update, s, first);
		return 0;
	}
	if (from && from->install.install != to->install.install) {
		update_init(&d->update, s, from->revision, to->revision);
		return 0;
	}
	if (from)
		start = first +
			MIN((size_t)(from->revision - from->revisions.v),
			    to->revisions.n - 1);
	else if (to->revision > first)
		start = to->revision - 1;
	update_init(&d->update, s, start, to->revision);
	return edits_find_dropped(&d->update, s, &to->revisions);
}

static enum status diff_pack(struct invocation *in,
			     const struct pack_operand *from,
			     const struct pack_operand *to)
{
	struct pack_diff r = { .raw = flag(in, "raw"), .all = flag(in, "all") };
	struct tree before = { 0 }, after = { 0 };
	enum status status = STATUS_FAILED;
	struct trait_rules rules;

	if (trait_rules_load(&rules, in->settings.rules_dir) < 0 ||
	    choose_update(&r, in->store, from, to) < 0 ||
	    update_summarize(&r.summary, in->store, &rules, &r.update) < 0 ||
	    update_read_trees(&r.update, in->store, &before, &after) < 0 ||
	    (r.limits = patch_trees(&r.patch, blob_load, in->store, &before,
				    &after)) < 0)
		goto out;
	if (flag(in, "mask")) {
		mask(&r.patch);
		EACH (edit, r.update.dropped)
			EACH (f, edit->files)
				mask_dropped(f);
	}
	OUTPUT_RESULT(in, &r, pack_diff_print, pack_diff_encode);
	status = STATUS_FINE;
out:
	buf_release(&r.patch);
	tree_release(&before);
	tree_release(&after);
	update_summary_release(&r.summary);
	update_release(&r.update);
	trait_rules_release(&rules);
	return status;
}

static enum status run(struct invocation *in)
{
	struct pack_operand packs[2] = { 0 };
	enum status status = STATUS_FAILED;
	size_t count = 0;
	int rc = 0;

	for (size_t i = 0; rc >= 0 && i < in->count; i++)
		count += (rc = operand_pack(in, in->store, in->operands[i],
					    &packs[i])) > 0;
	if (rc >= 0 && count == in->count)
		status = diff_pack(in, count == 2 ? packs : NULL,
				   &packs[count - 1]);
	else if (rc >= 0)
		status = diff_skill(in);
	pack_operand_release(&packs[0]);
	pack_operand_release(&packs[1]);
	return status;
}

const struct command diff_command = {
	.name = "diff",
	.operands = "SKILL[@N]|PACK[@A] [SKILL@M|PACK@B]",
	.summary = "show what a version or a pack's update changed",
	.min = 1,
	.max = 2,
	.run = run,
	.flags = { { "raw", NULL,
		     "keep control characters, except on a terminal", 0 },
		   { "mask", NULL, "hide what looks like a secret", 0 },
		   { "all", NULL, "do not shorten a pack's summary", 0 },
		   FLAG_PACK,
		   FLAG_SKILL },
	.reports = true,
	.queries = true,
};
