#include "scanner/shell/install.h"

#include "scanner/base/path.h"
#include "scanner/shell/repository.h"
#include "scanner/text/url.h"

/* A package is known by its page in the public registry. */
#define NPM "https://www.npmjs.com/package/"
#define PYPI "https://pypi.org/project/"

/* Those of all the programs here, where they do not clash. */
const struct option_syntax install_syntax = {
	.valued = "a c C i p r s t",
	.flags = "yes global local user force all copy list help quiet silent "
		 "verbose upgrade pre dev save save-dev save-exact save-peer "
		 "save-optional exact legacy-peer-deps ignore-scripts system "
		 "break-system-packages force-reinstall editable consent "
		 "dry-run full-depth",
};

/* The command, less any program that only starts another. */
struct command_words {
	const char *name;
	const char *const *v;
	size_t n;
	const char *registry; /* from which the program itself was fetched */
	const char *package;
};

struct installer {
	const char *names;
	const char *nouns,
		*verbs; /* the words that follow; either may be NULL */
	void (*describe)(struct shell_command *c, struct command_words w);
};

static const struct package_runner {
	const char *names, *nouns, *verbs, *registry;
} runners[] = {
	{ "npx bunx pnpx", NULL, NULL, NPM },
	{ "npm pnpm yarn bun", NULL, "exec dlx x", NPM },
	{ "uvx", NULL, NULL, PYPI },
	{ "pipx", NULL, "run", PYPI },
	{ "uv", "tool", "run", PYPI },
	{ "uv", NULL, "run", NULL },
	{ "python python3 node", NULL, NULL, NULL },
};

/* The length of a package's name, without its version or extras. */
static int name_length(const char *word)
{
	int n = *word == '@';

	while (is_alnum(word[n]) || is_one_of(word[n], "._-") ||
	       (word[n] == '/' && *word == '@'))
		n++;
	return n;
}

static void add_package(struct shell_command *c, struct flow *f,
			const char *registry, const char *word)
{
	int n = name_length(word);
	char *url;

	if (is_one_of(*word, "./~") || strchr(word + n, '/') ||
	    word[n] == ':') {
		repository_add(f, c->cwd, word, str_eq(registry, NPM));
	} else if (str_in(strrchr(word, '.'), ".tgz .gz .whl .zip")) {
		flow_add_file(f, c->cwd, word);
	} else if (n > (*word == '@') &&
		   (!word[n] || is_one_of(word[n], "@[=<>~! "))) {
		url = xformat("%s%.*s", registry, n, word);
		inputs_add(&f->inputs, SOURCE_WEB, url);
		free(url);
	}
}

/* Releases the flow. Without a source, the program itself stands for one. */
static struct target *put(struct shell_command *c, struct flow *from,
			  const char *dir)
{
	struct target *t;

	command_as_source(c, &from->incidental);
	t = flow_fill(from, c->action, c->cwd, dir ? dir : "/");
	flow_release(from);
	return t;
}

/* Packages run scripts, and some of those put skills in the user's roots. */
static void may_put_skills(struct shell_command *c, struct flow *from)
{
	struct target *t = put(c, from, NULL);

	if (t)
		t->guess = true;
}

static void skills_from(struct shell_command *c, const char *word, bool hosted)
{
	struct flow from = { 0 };

	if (word && (hosted || url_is(word) || is_one_of(*word, "./~")))
		repository_add(&from, c->cwd, word, true);
	put(c, &from, command_option(c, "dest dir"));
}

static void hosted_skills(struct shell_command *c, struct command_words w)
{
	skills_from(c, w.n ? *w.v : command_option(c, "url repo"), true);
}

/* A short name means something only to the program's own catalogue. */
static void listed_skills(struct shell_command *c, struct command_words w)
{
	skills_from(c, w.n ? *w.v : NULL, false);
}

/* Its operands are the names of skills, or nothing. */
static void updates(struct shell_command *c, struct command_words w)
{
	(void)w;
	skills_from(c, NULL, false);
}

/* Its --path takes several words, so no operand is the source. */
static void codex_script(struct shell_command *c, struct command_words w)
{
	w.n = 0;
	hosted_skills(c, w);
}

static void pi_package(struct shell_command *c, struct command_words w)
{
	struct span word = span_of(w.n ? *w.v : NULL);
	struct flow from = { 0 };

	if (span_starts(word, "npm:"))
		add_package(c, &from, NPM, word.p + strlen("npm:"));
	else if (span_starts(word, "git:") && !url_is(word.p))
		repository_add(&from, c->cwd, word.p + strlen("git:"), true);
	else if (word.n)
		repository_add(&from, c->cwd, word.p, false);
	put(c, &from, NULL);
}

static void clones(struct shell_command *c, struct command_words w)
{
	if (w.n)
		repository_clone(c, c->cwd, *w.v,
				 w.n > 1 && !is_one_of(w.v[1][0], "-") ? w.v[1]
								       : NULL,
				 true);
}

/* Like a clone, but by default into the working directory. */
static void exports(struct shell_command *c, struct command_words w)
{
	struct flow from = { 0 };

	if (w.n)
		repository_add(&from, c->cwd, *w.v, true);
	put(c, &from, w.n > 1 ? w.v[1] : ".");
}

static void node_packages(struct shell_command *c, struct command_words w)
{
	const char *prefix = command_option(c, "prefix C cwd dir");
	struct flow all = { 0 };

	for (size_t i = 0; i < w.n; i++) {
		char *dir =
			xformat("%s/node_modules/%.*s", prefix ? prefix : ".",
				name_length(w.v[i]), w.v[i]);
		struct flow one = { 0 };
		struct target *t = NULL;

		add_package(c, &one, NPM, w.v[i]);
		flow_add(&all, &one);
		if (!command_option(c, "g global") && one.inputs.n &&
		    span_starts(span_of(one.inputs.v->locator), NPM))
			t = put(c, &one, dir);
		if (t)
			t->whole = t->folder = true;
		flow_release(&one);
		free(dir);
	}
	if (w.n && !command_option(c, "ignore-scripts"))
		may_put_skills(c, &all);
	flow_release(&all);
}

static void python_packages(struct shell_command *c, struct command_words w)
{
	const char *dir = command_option(c, "t target prefix root");
	struct flow from = { 0 };

	for (size_t i = 0; i < w.n; i++)
		add_package(c, &from, PYPI, w.v[i]);
	if (dir)
		put(c, &from, dir);
	else if (w.n)
		may_put_skills(c, &from);
}

static const struct installer installers[] = {
	{ "skills openskills", NULL, "add install i", hosted_skills },
	{ "skills openskills clawhub clawdhub pi", NULL, "update upgrade",
	  updates },
	{ "add-skill", NULL, NULL, hosted_skills },
	{ "clawhub clawdhub", NULL, "install", listed_skills },
	{ "gh", "skill skills", "install add", hosted_skills },
	{ "gemini", "skills extensions", "install link", hosted_skills },
	{ "hermes", "plugins", "install", hosted_skills },
	{ "hermes", "skills", "install", listed_skills },
	{ "claude codex", "plugin plugins", "install i add", listed_skills },
	{ "gh gemini hermes claude", "skill skills extensions plugin plugins",
	  "update", updates },
	{ "install-skill-from-github.py", NULL, NULL, codex_script },
	{ "pi", NULL, "install", pi_package },
	{ "gh", "repo", "clone", clones },
	{ "hg", NULL, "clone", clones },
	{ "svn", NULL, "checkout co export", clones },
	{ "degit tiged", NULL, NULL, exports },
	{ "npm pnpm yarn bun", NULL, "install i add", node_packages },
	{ "yarn", "global", "add", node_packages },
	{ "pip pip3 pipx", NULL, "install", python_packages },
	{ "uv", "pip tool", "install", python_packages },
	{ "uv poetry", NULL, "add", python_packages },
};

static bool take_word(struct command_words *w, const char *list)
{
	if (!list)
		return true;
	if (!w->n || !str_in(*w->v, list))
		return false;
	w->v++;
	w->n--;
	return true;
}

/* Moves past the words only if they all fit. */
static bool take(struct command_words *w, const char *names, const char *nouns,
		 const char *verbs)
{
	struct span name = { w->name, strcspn(w->name, "@") };
	struct command_words rest = *w;

	if (!span_in(name, names) || !take_word(&rest, nouns) ||
	    !take_word(&rest, verbs))
		return false;
	*w = rest;
	return true;
}

static struct command_words words_of(const struct shell_command *c)
{
	struct command_words w = { c->name, c->operands.v, c->operands.n, NULL,
				   NULL };

	for (const struct package_runner *r = runners;
	     r < runners + LEN(runners); r++)
		if (take(&w, r->names, r->nouns, r->verbs) && w.n) {
			w.package = *w.v++;
			w.n--;
			w.name = path_base(w.package);
			w.registry = r->registry;
		}
	return w;
}

static bool is_installer_script(const char *path)
{
	struct span name = span_of(path_base(path));

	name.n = strcspn(name.p, ".-_");
	return strpbrk(path, "./") && span_in(name, "install setup");
}

/* A program that we do not know, whose words suggest that it installs. */
static void guess(struct shell_command *c, struct command_words w)
{
	const char *program = w.package ? w.package : command_program(c);
	struct flow from = { 0 };

	if (w.registry && (strstr(program, "skill") ||
			   (w.n && str_in(*w.v, "install init add setup"))))
		add_package(c, &from, w.registry, program);
	else if (!w.registry && is_installer_script(program))
		flow_add_file(&from, c->cwd, program);
	if (from.inputs.n)
		may_put_skills(c, &from);
}

bool install_describe(struct shell_command *c)
{
	struct command_words w = words_of(c);

	if (command_option(c, "h help list dry-run"))
		return false;
	for (size_t i = 0; i < LEN(installers); i++) {
		const struct installer *k = &installers[i];

		if (take(&w, k->names, k->nouns, k->verbs)) {
			k->describe(c, w);
			return true;
		}
	}
	guess(c, w);
	return false;
}

void install_by_script(struct shell_command *c)
{
	struct flow from = { 0 };

	EACH (in, c->in.inputs)
		if (in->kind == SOURCE_WEB)
			inputs_add(&from.inputs, in->kind, in->locator);
	if (c->operands.n && is_installer_script(*c->operands.v))
		flow_add_file(&from, c->cwd, *c->operands.v);
	if (from.inputs.n)
		may_put_skills(c, &from);
}
