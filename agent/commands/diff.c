#include "agent/cli/command.h"
#include "agent/cli/operands.h"
#include "agent/lineage/limits.h"
#include "agent/lineage/patch.h"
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

static enum status run(struct invocation *in)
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
	if (flag(in, "mask")) {
		struct buf exact = r.patch;

		r.patch = (struct buf){ 0 };
		mask_secrets(&r.patch, buf_span(&exact));
		buf_release(&exact);
	}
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

const struct command diff_command = {
	.name = "diff",
	.operands = "SKILL[@N] [SKILL@M]",
	.summary = "show what a version changed, or compare two",
	.min = 1,
	.max = 2,
	.run = run,
	.flags = { { "raw", NULL,
		     "keep control characters, except on a terminal", 0 },
		   { "mask", NULL, "hide what looks like a secret", 0 } },
	.reports = true,
	.queries = true,
};
