#include "agent/cli/command.h"
#include "agent/cli/grid.h"
#include "agent/cli/operands.h"
#include "agent/store/blob.h"

struct show_result {
	struct version version;
	struct version_files files;
	const struct tree_file *file; /* NULL to list all the files */
	struct buf content;
};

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

static void encode_file(json_object *o, const struct tree_file *f)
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

static void encode(json_object *o, const struct show_result *s)
{
	version_describe_name(o, &s->version);
	if (s->file) {
		encode_file(o, s->file);
		json_set(o, "text", json_string(buf_span(&s->content)));
		return;
	}
	o = json_set_array(o, "files");
	EACH (f, s->files.tree)
		encode_file(json_add_object(o), f);
}

static void print(struct output *out, const struct show_result *s)
{
	struct span rest = buf_span(&s->content), line;
	struct grid g = { .right = 1 << 2 };

	if (s->file) {
		if (!out->terminal)
			buf_add(&out->text, rest);
		else
			while (span_line(&rest, &line))
				output_file_line(out, PLAIN, line);
		return;
	}
	EACH (f, s->files.tree) {
		grid_cell(&g, DIM, "%04o", f->mode);
		grid_cell(&g, DIM, "%s", type_name(f));
		grid_cell(&g, PLAIN, "%lld", (long long)f->size);
		grid_cell(&g, PLAIN, "%s%s%s", f->path, f->link ? " -> " : "",
			  f->link ? f->link : "");
		grid_end_row(&g);
	}
	grid_print(&g, out);
}

static int find(struct invocation *in, struct show_result *s)
{
	char *name;

	if (operand_existing(in->store, in->operands[0], &s->version) < 0 ||
	    version_read_files(in->store, &s->version, &s->files) < 0)
		return -1;
	if (flag(in, "files"))
		return 0;
	name = operand_file_name(&s->version, in->operands, in->count);
	s->file = operand_file(&s->version, &s->files.tree, name);
	free(name);
	return s->file ? blob_get(in->store, &s->file->hash, &s->content) : -1;
}

static enum status run(struct invocation *in)
{
	struct show_result s = { 0 };
	int rc = find(in, &s);

	if (rc == 0)
		OUTPUT_RESULT(in, &s, print, encode);
	buf_release(&s.content);
	version_files_release(&s.files);
	version_release(&s.version);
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
