#include "agent/cli/command.h"
#include "agent/cli/grid.h"
#include "agent/cli/operands.h"
#include "agent/lineage/answers.h"
#include "agent/store/blob.h"

static const char *type_name(const struct tree_file *f)
{
	if (f->type == TREE_LINK)
		return "link";
	if (tree_is_credential(f))
		return f->type == TREE_MASKED ? "masked" : "credential";
	return f->type == TREE_LARGE	? "hash-only"
	       : f->type == TREE_UNREAD ? "unread"
					: "file";
}

static void describe_file(json_object *o, const struct tree_file *f)
{
	struct digest_text hash = digest_hex(&f->hash);
	char mode[16];

	snprintf(mode, sizeof(mode), "%04o", f->mode);
	json_set_str(o, "file", f->path);
	json_set_str(o, "type", type_name(f));
	json_set_str(o, "mode", mode);
	json_set_int(o, "size", f->size);
	json_set_str(o, "sha256",
		     f->type == TREE_LINK || f->type == TREE_UNREAD ||
				     f->type == TREE_CREDENTIAL
			     ? NULL
			     : hash.s);
	json_set_str(o, "link", f->link);
	json_set_str(o, "target_hash",
		     f->type == TREE_LINK && !tree_lacks_target(f) ? hash.s
								   : NULL);
}

static void list_files(struct invocation *in, const struct tree *tree)
{
	json_object *files =
		in->json ? json_set_array(in->json, "files") : NULL;
	struct grid g = { .right = 1 << 2 };

	EACH (f, *tree) {
		if (files) {
			describe_file(json_add_object(files), f);
			continue;
		}
		grid_cell(&g, DIM, "%04o", f->mode);
		grid_cell(&g, DIM, "%s", type_name(f));
		grid_cell(&g, PLAIN, "%lld", (long long)f->size);
		grid_cell(&g, PLAIN, "%s%s%s", f->path, f->link ? " -> " : "",
			  f->link ? f->link : "");
		grid_end_row(&g);
	}
	grid_print(&g, &in->out);
}

static int show_file(struct invocation *in, const struct version *v,
		     const struct tree *tree)
{
	char *name = operand_file_name(v, in->operands, in->count);
	const struct tree_file *f = operand_file(v, tree, name);
	struct buf content = { 0 };
	int rc = f ? blob_get(in->store, &f->hash, &content) : -1;
	struct span rest = buf_span(&content), line;

	if (f && in->json) {
		describe_file(in->json, f);
		json_set(in->json, "text", json_string(rest));
	} else if (in->out.terminal) {
		while (span_line(&rest, &line))
			output_file_line(&in->out, PLAIN, line);
	} else {
		buf_add(&in->out.text, rest);
	}
	buf_release(&content);
	free(name);
	return rc;
}

static enum status run(struct invocation *in)
{
	struct version_files state = { 0 };
	struct version v;
	int rc = -1;

	if (operand_existing(in->store, in->operands[0], &v) < 0 ||
	    version_read_files(in->store, &v, &state) < 0)
		goto out;
	if (in->json)
		answer_subject(in->json, &v);
	if (flag(in, "files"))
		list_files(in, &state.tree);
	rc = flag(in, "files") ? 0 : show_file(in, &v, &state.tree);
out:
	version_files_release(&state);
	version_release(&v);
	return rc < 0 ? STATUS_FAILED : STATUS_FINE;
}

const struct command show_command = {
	.name = "show",
	.operands = "SKILL[@N] [FILE]",
	.summary = "print a file as it was stored",
	.min = 1,
	.max = 2,
	.run = run,
	.flags = { { "files", NULL, "list the version's files instead", 0 } },
	.reports = true,
	.queries = true,
};
