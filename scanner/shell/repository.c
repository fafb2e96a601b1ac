#include "scanner/shell/repository.h"

#include <unistd.h>

#include "scanner/base/path.h"
#include "scanner/git/repository.h"
#include "scanner/text/url.h"

/* The options that come before the verb, and take a value. */
#define GIT_VALUED "C c git-dir work-tree namespace config-env attr-source "
#define FETCH_VALUED \
	"o depth shallow-since shallow-exclude upload-pack server-option "

const struct option_syntax git_syntax = { .valued = GIT_VALUED };

/* The verbs whose operands matter. Each has its own idea of -s, -u and -b. */
static const struct {
	const char *verb;
	struct option_syntax syntax;
} verbs[] = {
	{ "clone",
	  { .valued = GIT_VALUED FETCH_VALUED
	    "b j u branch origin jobs filter config reference "
	    "reference-if-able template separate-git-dir revision "
	    "bundle-uri ref-format" } },
	{ "pull",
	  { .valued = GIT_VALUED FETCH_VALUED
	    "s X strategy strategy-option cleanup deepen negotiation-tip "
	    "refmap",
	    .suffixed = "S j r" } },
	{ "submodule",
	  { .valued = GIT_VALUED "b branch name reference depth ref-format" } },
	{ "worktree", { .valued = GIT_VALUED "b B reason" } },
};

static void add_page(struct flow *f, char *url)
{
	flow_add_page(f, url);
	free(url);
}

/* Adds OWNER/NAME or HOST/PATH. A suffix from "@" or "#" on is left out. */
static void add_hosted(struct flow *f, const char *word)
{
	int n = (int)strcspn(word, "@#");
	const char *slash = memchr(word, '/', (size_t)n);

	if (slash && is_alnum(*word))
		add_page(f, xformat("https://%s%.*s",
				    memchr(word, '.', (size_t)(slash - word))
					    ? ""
					    : "github.com/",
				    n, word));
}

/* Adds [USER@]HOST:PATH. The user is left out, since it may hold a password. */
static void add_ssh_remote(struct flow *f, const char *word)
{
	struct span start = { word, strcspn(word, "/") };
	size_t at = span_find_last(start, "@");
	const char *host = word + (at < start.n ? at + 1 : 0);
	const char *path = strchr(host, ':');

	if (path)
		add_page(f, xformat("ssh://%.*s/%s", (int)(path - host), host,
				    path + strspn(path, ":/")));
}

void repository_add(struct flow *f, const char *cwd, const char *word,
		    bool hosted)
{
	if (strncmp(word, "git+", strlen("git+")) == 0)
		word += strlen("git+");
	if (url_is(word))
		flow_add_page(f, word);
	else if (hosted && span_starts(span_of(word), "github:"))
		add_hosted(f, word + strlen("github:"));
	else if (strcspn(word, ":") < strcspn(word, "/"))
		add_ssh_remote(f, word);
	else if (!hosted || is_one_of(*word, "./~"))
		flow_add_tree(f, cwd, word);
	else
		add_hosted(f, word);
}

/* The folder that a clone goes into by default. */
static char *default_folder(const char *word)
{
	struct span name = { word, strlen(word) };
	size_t start;

	while (span_ends(name, "/"))
		name.n--;
	if (span_ends(name, ".git"))
		name.n -= strlen(".git");
	for (start = name.n; start && !is_one_of(name.p[start - 1], "/:");)
		start--;
	return span_dup(span_skip(name, start));
}

void repository_clone(struct shell_command *c, const char *cwd,
		      const char *word, const char *dir, bool hosted)
{
	char *name = dir ? xstrdup(dir) : default_folder(word);
	char *path = flow_path(cwd, name);
	struct flow from = { 0 };
	struct target *t;

	repository_add(&from, cwd, word, hosted);
	command_as_source(c, &from.incidental);
	t = flow_fill(&from, c->action, cwd, path || dir ? name : ".");
	if (t && path)
		t->replaces = t->folder = true;
	if (t)
		t->checkout = true;
	flow_release(&from);
	free(path);
	free(name);
}

/* The top of the work tree that holds `dir`, or else `dir`. */
static char *work_tree_top(const char *dir)
{
	char *top = xstrdup(dir);
	bool has_git;

	do {
		char *git = path_join(top, ".git");

		has_git = access(git, F_OK) == 0;
		free(git);
	} while (!has_git && path_up(top));
	if (!has_git)
		str_set(&top, dir);
	return top;
}

/*
 * Adds the URL of a remote, which only the repository knows. Without a name it
 * is the remote that the branch follows.
 */
static void add_named_remote(struct flow *f, const char *top, const char *name)
{
	struct git_layout layout;
	char *url = git_layout_around(top, &layout)
			    ? git_remote_of(&layout, name)
			    : NULL;

	if (url)
		repository_add(f, top, url, false);
	git_layout_release(&layout);
	free(url);
}

static void change_work_tree(struct shell_command *c, const char *dir,
			     const char *verb, const char *remote)
{
	bool pulls = str_eq(verb, "pull");
	struct flow from = { 0 };
	char *top = work_tree_top(dir);
	struct target *t;

	if (pulls && remote && strpbrk(remote, ":/"))
		repository_add(&from, dir, remote, false);
	else if (pulls)
		add_named_remote(&from, top, remote);
	t = flow_fill(&from, c->action, NULL, top);
	/* These verbs do what the session itself spells out. */
	if (t)
		t->checkout = !str_in(verb, "apply clean mv rm");
	flow_release(&from);
	free(top);
}

/* Follows each -C before the verb. After the verb, -C means something else. */
static char *working_dir(const struct shell_command *c, const char *verb)
{
	char *dir = flow_path(c->cwd, ".");

	for (size_t i = 0; i + 1 < c->argv.n && c->argv.v[i] != verb; i++)
		if (str_eq(c->argv.v[i], "-C")) {
			char *next = flow_path(dir, c->argv.v[++i]);

			free(dir);
			dir = next;
		}
	return dir;
}

static const char *operand(const struct shell_command *c, size_t i)
{
	return i < c->operands.n ? c->operands.v[i] : NULL;
}

char *repository_dir(const struct shell_command *c, bool top)
{
	char *dir = working_dir(c, operand(c, 0)), *above;

	if (!dir || !top)
		return dir;
	above = work_tree_top(dir);
	free(dir);
	return above;
}

void repository_git(struct shell_command *c)
{
	const char *verb = operand(c, 0), *next, *third;
	char *dir = working_dir(c, verb);

	for (size_t i = 0; i < LEN(verbs); i++)
		if (str_eq(verb, verbs[i].verb)) {
			c->options.n = c->operands.n = 0;
			command_parse(c, &verbs[i].syntax);
		}
	next = operand(c, 1);
	third = operand(c, 2);
	if (str_eq(verb, "clone") && next) {
		repository_clone(c, dir, next, third, false);
	} else if (str_eq(verb, "submodule") && str_eq(next, "add") && third) {
		repository_clone(c, dir, third, operand(c, 3), false);
	} else if (dir && str_eq(verb, "worktree") && str_eq(next, "add") &&
		   third) {
		/* A worktree is a copy of the repository around `dir`. */
		char *top = work_tree_top(dir);

		repository_clone(c, dir, top, third, false);
		free(top);
	} else if (dir &&
		   !(str_eq(verb, "stash") && str_in(next, "list show")) &&
		   str_in(verb,
			  "checkout switch restore pull merge rebase reset "
			  "stash apply am cherry-pick revert clean mv rm "
			  "submodule")) {
		change_work_tree(c, dir, verb, next);
	}
	command_as_source(c, str_in(verb, "show diff log grep blame")
				     ? &c->out.inputs
				     : &c->out.incidental);
	free(dir);
}
