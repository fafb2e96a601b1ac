#include "scanner/shell/file_programs.h"

#include <sys/stat.h>

#include "scanner/base/path.h"
#include "scanner/shell/repository.h"

void change_operands(struct shell_command *c, size_t first, enum scope scope)
{
	for (size_t i = first; i < c->operands.n; i++) {
		struct target *t =
			flow_target(c->action, c->cwd, c->operands.v[i], scope);

		if (t && scope == SCOPE_PATH)
			inputs_add_all(&t->from, &c->spliced.inputs);
	}
}

void change_tee(struct shell_command *c)
{
	EACH (word, c->operands)
		flow_write(&c->in, c->action, c->cwd, *word,
			   !command_option(c, "a append"));
	flow_add(&c->out, &c->in);
}

static void copy_to(struct shell_command *c, const char *from, const char *to)
{
	char *path = flow_path(c->cwd, from);
	struct flow flow = { 0 };
	struct target *t;

	if (str_in(c->name, "rsync scp"))
		repository_add(&flow, c->cwd, from, false);
	else
		flow_add_tree(&flow, c->cwd, from);
	t = flow_fill(&flow, c->action, c->cwd, to);
	if (t)
		t->whole = path && t->from.n;
	flow_release(&flow);
	free(path);
}

static bool exists(const char *cwd, const char *word)
{
	char *path = flow_path(cwd, word);
	struct stat st;
	bool found = path && lstat(path, &st) == 0;

	free(path);
	return found;
}

/*
 * The last operand may be a folder to copy into, or the copy's own name. Both
 * are targets, unless the disk already shows the first.
 */
void change_copy(struct shell_command *c)
{
	const char *to = str_in(c->name, "rsync scp")
				 ? NULL
				 : command_option(c, "t target-directory");
	/* With these, even a name that ends in a slash may be a new one. */
	bool deep = command_option(c, "a r R archive recursive") ||
		    str_eq(c->name, "mv");
	size_t n = c->operands.n;

	if (!to && n < 2)
		change_operands(c, 0, SCOPE_TREE);
	if (!to && n)
		to = c->operands.v[--n];
	for (size_t i = 0; i < n; i++) {
		const char *from = c->operands.v[i];
		struct span name = span_of(from);
		char *bare, *inside;

		/* To rsync, a last slash means what is in the folder. */
		while (span_ends(name, "/") && !str_eq(c->name, "rsync"))
			name.n--;
		bare = span_dup(name);
		inside = path_join(to, path_base(bare));
		copy_to(c, from, inside);
		if (n == 1 && (deep || !span_ends(span_of(to), "/")) &&
		    !exists(c->cwd, inside))
			copy_to(c, from, to);
		if (str_eq(c->name, "mv"))
			flow_target(c->action, c->cwd, from, SCOPE_TREE);
		free(inside);
		free(bare);
	}
}

void change_files(struct shell_command *c)
{
	size_t first = c->action->targets.n;

	change_operands(c, str_eq(c->name, "chmod") && c->operands.n > 1,
			SCOPE_TREE);
	while (first < c->action->targets.n)
		c->action->targets.v[first++].textless = true;
}

/* Without a file, the archive is its input. */
static void unpack(struct shell_command *c, const char *file, const char *dir)
{
	struct flow from = { 0 };

	if (!file || str_in(file, "- /dev/stdin"))
		flow_add(&from, &c->in);
	else
		flow_add_file(&from, c->cwd, file);
	command_as_source(c, &from.incidental);
	flow_fill(&from, c->action, c->cwd, dir ? dir : ".");
	flow_release(&from);
}

/* Its first word may be options without a dash. */
void change_tar(struct shell_command *c)
{
	const char *file = command_option(c, "f file");
	const char *letters = c->operands.n ? c->operands.v[0] : "";
	bool flagged = command_option(c, "x extract c create t list");

	if (!file && !flagged && strchr(letters, 'f') && c->operands.n > 1)
		file = c->operands.v[1];
	if (!command_option(c, "O to-stdout") &&
	    (flagged ? command_option(c, "x extract") : strchr(letters, 'x')))
		unpack(c, file, command_option(c, "C directory"));
	command_as_source(c, &c->out.incidental);
}

void change_unzip(struct shell_command *c)
{
	if (c->operands.n && !command_option(c, "c l p t v z Z"))
		unpack(c, c->operands.v[0], command_option(c, "d"));
	command_as_source(c, &c->out.incidental);
}

void change_patch(struct shell_command *c)
{
	action_patch(c->action, c->cwd, buf_span(&c->document));
	if (str_eq(c->name, "patch"))
		flow_target(c->action, c->cwd,
			    c->operands.n ? c->operands.v[0] : ".", SCOPE_TREE);
	else if (c->operands.n)
		action_patch(c->action, c->cwd, span_of(c->operands.v[0]));
}
