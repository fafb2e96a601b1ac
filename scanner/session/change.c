#include "scanner/session/change.h"

#include <unistd.h>

#include "scanner/base/path.h"

void change_operands(struct command *c, size_t first, enum scope scope)
{
	for (size_t i = first; i < c->operands.n; i++) {
		struct target *t =
			flow_target(c->action, c->cwd, c->operands.v[i], scope);

		if (t && scope == SCOPE_PATH)
			inputs_add_all(&t->from, &c->spliced.inputs);
	}
}

void change_tee(struct command *c)
{
	EACH (word, c->operands)
		flow_write(&c->in, c->action, c->cwd, *word,
			   !command_option(c, "a append"));
	flow_add(&c->out, &c->in);
}

static void copy_to(struct command *c, const char *from, const char *to)
{
	struct target *t = flow_target(c->action, c->cwd, to, SCOPE_TREE);
	struct flow flow = { 0 };

	/* With a colon it is on another host, and may hold a password. */
	if (t && !str_eq(c->name, "ln") && !strchr(from, ':') &&
	    flow_add_file(&flow, c->cwd, from)) {
		flow_sources(&flow, &t->from);
		t->whole = true;
	}
	flow_release(&flow);
}

/* Only the disk could say whether the last operand is a folder to copy into. */
void change_copy(struct command *c)
{
	const char *to = str_eq(c->name, "rsync")
				 ? NULL
				 : command_option(c, "t target-directory");
	size_t n = c->operands.n;

	if (!to && n < 2)
		change_operands(c, 0, SCOPE_TREE);
	if (!to && n)
		to = c->operands.v[--n];
	for (size_t i = 0; i < n; i++) {
		const char *from = c->operands.v[i];
		char *inside = path_join(to, path_base(from));

		copy_to(c, from, inside);
		if (n == 1 && !span_ends(span_of(to), "/"))
			copy_to(c, from, to);
		if (str_eq(c->name, "mv"))
			flow_target(c->action, c->cwd, from, SCOPE_TREE);
		free(inside);
	}
}

void change_files(struct command *c)
{
	change_operands(c, str_eq(c->name, "chmod") && c->operands.n > 1,
			SCOPE_TREE);
}

void change_unpack(struct command *c)
{
	const char *dir = command_option(c, "C directory d");
	bool extracts =
		!command_option(c, "c t l p create list") &&
		(str_eq(c->name, "unzip") || command_option(c, "x extract") ||
		 (c->operands.n && c->operands.v[0][0] == 'x'));

	if (extracts)
		flow_target(c->action, c->cwd, dir ? dir : ".", SCOPE_TREE);
	command_as_source(c, &c->out.incidental);
}

void change_patch(struct command *c)
{
	action_patch(c->action, c->cwd, buf_span(&c->document));
	if (str_eq(c->name, "patch"))
		flow_target(c->action, c->cwd,
			    c->operands.n ? c->operands.v[0] : ".", SCOPE_TREE);
	else if (c->operands.n)
		action_patch(c->action, c->cwd, span_of(c->operands.v[0]));
}

/* The top of the work tree that holds `dir`, or else `dir`. */
static void target_repository(struct command *c, const char *dir)
{
	char *top = xstrdup(dir);
	bool found;

	do {
		char *git = path_join(top, ".git");

		found = access(git, F_OK) == 0;
		free(git);
	} while (!found && path_up(top));
	action_target(c->action, NULL, found ? top : dir, SCOPE_TREE);
	free(top);
}

void change_git(struct command *c)
{
	const char *verb = c->operands.n ? c->operands.v[0] : "";
	const char *given = command_option(c, "C");
	char *dir = flow_path(c->cwd, given ? given : ".");
	bool looks = c->operands.n > 1 && str_eq(verb, "stash") &&
		     str_in(c->operands.v[1], "list show");

	if (dir && !looks &&
	    str_in(verb, "checkout switch restore pull merge rebase reset "
			 "stash apply am cherry-pick revert clean mv rm "
			 "submodule"))
		target_repository(c, dir);
	else if (str_eq(verb, "clone"))
		flow_target(c->action, dir,
			    c->operands.n > 2 ? c->operands.v[2] : ".",
			    SCOPE_TREE);
	command_as_source(c, str_in(verb, "show diff log grep blame")
				     ? &c->out.inputs
				     : &c->out.incidental);
	free(dir);
}
