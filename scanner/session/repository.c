#include "scanner/session/repository.h"

#include <unistd.h>

#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/session/fetch.h"
#include "scanner/text/url.h"

const struct syntax git_syntax = {
	.valued = "C c b o j u branch depth origin jobs filter config name "
		  "reference template separate-git-dir shallow-since "
		  "shallow-exclude revision upload-pack",
};

static void add_page(struct flow *f, char *url)
{
	fetch_add_page(f, url);
	free(url);
}

/* What follows an "@" or a "#" picks a version, or a skill. */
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

/* What comes before the host is left out, since it may be a password. */
static void add_remote(struct flow *f, const char *word)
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
	if (span_starts(span_of(word), "git+"))
		word += strlen("git+");
	if (url_is(word))
		fetch_add_page(f, word);
	else if (hosted && span_starts(span_of(word), "github:"))
		add_hosted(f, word + strlen("github:"));
	else if (strcspn(word, ":") < strcspn(word, "/"))
		add_remote(f, word);
	else if (!hosted || is_one_of(*word, "./~"))
		flow_add_tree(f, cwd, word);
	else
		add_hosted(f, word);
}

static char *name_of(const char *word)
{
	struct span name = span_of(word);
	size_t start;

	while (span_ends(name, "/"))
		name.n--;
	if (span_ends(name, ".git"))
		name.n -= strlen(".git");
	for (start = name.n; start && !is_one_of(name.p[start - 1], "/:");)
		start--;
	return span_dup(span_skip(name, start));
}

void repository_clone(struct command *c, const char *cwd, const char *word,
		      const char *dir, bool hosted)
{
	char *name = dir ? xstrdup(dir) : name_of(word);
	char *path = flow_path(cwd, name);
	struct flow from = { 0 };
	struct target *t;

	repository_add(&from, cwd, word, hosted);
	command_as_source(c, &from.incidental);
	t = flow_fill(&from, c->action, cwd, path || dir ? name : ".");
	if (t && path)
		t->whole = t->folder = true;
	flow_release(&from);
	free(path);
	free(name);
}

/* The top of the work tree that holds `dir`, or else `dir`. */
static char *top_of(const char *dir)
{
	char *top = xstrdup(dir);
	bool found;

	do {
		char *git = path_join(top, ".git");

		found = access(git, F_OK) == 0;
		free(git);
	} while (!found && path_up(top));
	if (!found)
		str_set(&top, dir);
	return top;
}

/* The command names a remote, and only the repository knows its URL. */
static void add_named_remote(struct flow *f, const char *top, const char *name)
{
	char *file = path_join(top, ".git/config");
	char *header = xformat("[remote \"%s\"]", name), *url;
	struct buf config = { 0 };

	file_read(file, &config, MIB);
	url = span_dup(span_trim(
		span_between(span_between(buf_span(&config), header, "\n["),
			     "\turl = ", "\n")));
	if (*url)
		repository_add(f, top, url, false);
	buf_release(&config);
	free(url);
	free(header);
	free(file);
}

static void change_work_tree(struct command *c, const char *dir,
			     const char *verb, const char *next)
{
	const char *remote = next ? next : "origin";
	bool pulls = str_eq(verb, "pull");
	struct flow from = { 0 };
	char *top = top_of(dir);

	if (pulls && strpbrk(remote, ":/"))
		repository_add(&from, dir, remote, false);
	else if (pulls)
		add_named_remote(&from, top, remote);
	flow_fill(&from, c->action, NULL, top);
	flow_release(&from);
	free(top);
}

static const char *operand(const struct command *c, size_t i)
{
	return i < c->operands.n ? c->operands.v[i] : NULL;
}

void repository_git(struct command *c)
{
	const char *verb = operand(c, 0), *next = operand(c, 1);
	const char *given = command_option(c, "C");
	char *dir = flow_path(c->cwd, given ? given : ".");

	if (str_eq(verb, "clone") && next)
		repository_clone(c, dir, next, operand(c, 2), false);
	else if (str_eq(verb, "submodule") && str_eq(next, "add") &&
		 operand(c, 2))
		repository_clone(c, dir, operand(c, 2), operand(c, 3), false);
	else if (dir && !(str_eq(verb, "stash") && str_in(next, "list show")) &&
		 str_in(verb, "checkout switch restore pull merge rebase reset "
			      "stash apply am cherry-pick revert clean mv rm "
			      "submodule"))
		change_work_tree(c, dir, verb, next);
	command_as_source(c, str_in(verb, "show diff log grep blame")
				     ? &c->out.inputs
				     : &c->out.incidental);
	free(dir);
}
