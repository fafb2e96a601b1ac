#include "agent/cli/command.h"
#include "agent/cli/operands.h"
#include "agent/lineage/answers.h"
#include "agent/lineage/patch.h"
#include "agent/record/compare.h"
#include "agent/store/blob.h"
#include "scanner/base/log.h"
#include "scanner/text/mask.h"

static int choose(struct invocation *in, struct version *from,
		  struct version *to)
{
	if (operand_version(in->store, in->operands[in->count - 1], to) < 0)
		return -1;
	if (in->count == 2)
		return operand_version(in->store, in->operands[0], from);
	if (version_get(in->store, to->skill, to->number - 1, from) &&
	    to->change == CHANGE_MOVED)
		log_note("%s@%lld moved from '%s' to '%s'", to->name,
			 (long long)to->number, from->path, to->path);
	return 0;
}

/*
 * Format 1 has runtime data and later trees have none, which is no change to
 * the skill. So a later tree is given those files, as they were.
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
	struct version from = { 0 }, to = { 0 };
	struct version_files before = { 0 }, after = { 0 };
	struct buf patch = { 0 };
	enum status status = STATUS_FAILED;
	int limits;

	if (choose(in, &from, &to) < 0 ||
	    (from.skill && version_read_files(in->store, &from, &before) < 0) ||
	    version_read_files(in->store, &to, &after) < 0 ||
	    add_runtime(in, &before.tree, &after.tree, to.path) < 0 ||
	    add_runtime(in, &after.tree, &before.tree, from.path) < 0 ||
	    (limits = patch_trees(&patch, blob_load, in->store, &before.tree,
				  &after.tree)) < 0)
		goto out;
	if (flag(in, "mask")) {
		struct buf exact = patch;

		patch = (struct buf){ 0 };
		mask_secrets(&patch, buf_span(&exact));
		buf_release(&exact);
	}
	if (in->json) {
		answer_subject(in->json, &to);
		if (json_set(in->json, "against",
			     from.skill ? json_object_new_object() : NULL))
			answer_subject(json_get(in->json, "against"), &from);
		json_set(in->json, "diff", json_string(buf_span(&patch)));
		answer_limits(in->json, &to, (unsigned)limits);
	} else if (flag(in, "raw") && !in->out.terminal) {
		buf_add(&in->out.text, buf_span(&patch));
	} else {
		output_patch(&in->out, buf_span(&patch));
	}
	status = STATUS_FINE;
out:
	buf_release(&patch);
	version_files_release(&before);
	version_files_release(&after);
	version_release(&from);
	version_release(&to);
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
