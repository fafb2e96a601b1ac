#include "scanner/shell/install.h"

#include "scanner/base/error.h"
#include "scanner/base/path.h"
#include "scanner/base/rules.h"
#include "scanner/shell/repository.h"
#include "scanner/text/url.h"

/* A package is known by its page in the public registry. */
#define NPM "https://www.npmjs.com/package/"
#define PYPI "https://pypi.org/project/"

/* The options of all installers together, where they do not clash. */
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
	const char *const *v; /* the operands that are left */
	size_t n;
};

/* A line of rules/installers.yaml, or of a profile's `installers`. */
struct installer {
	char *pattern;
	void (*describe)(struct shell_command *c, struct command_words w);
};

static VEC(struct installer) installers;

/* Programs that start another, which they may fetch from a registry. */
static const struct {
	const char *pattern, *registry;
} runners[] = {
	{ "npx|bunx|pnpx", NPM },
	{ "npm|pnpm|yarn|bun exec|dlx|x", NPM },
	{ "uvx", PYPI },
	{ "pipx run", PYPI },
	{ "uv tool run", PYPI },
	{ "uv run", NULL },
	{ "python|python3|node", NULL },
};

/* The length of a package's name, without its version or extras. */
static int name_length(const char *word)
{
	int scoped = *word == '@';

	return scoped +
	       (int)span_word(span_of(word + scoped), scoped ? "._-/" : "._-")
		       .n;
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

/*
 * Records an install into `dir`, or anywhere if that is NULL, and releases the
 * flow. If the flow has no source, the program itself is the source.
 */
static struct target *install_into(struct shell_command *c, struct flow *from,
				   const char *dir)
{
	struct target *t;

	command_as_source(c, &from->incidental);
	t = flow_fill(from, c->action, c->cwd, dir ? dir : "/");
	flow_release(from);
	return t;
}

/* A package may run scripts that put skills in the user's roots. */
static void may_install_skills(struct shell_command *c, struct flow *from)
{
	struct target *t = install_into(c, from, NULL);

	if (t)
		t->guess = true;
}

static void install_skills(struct shell_command *c, const char *word,
			   bool hosted)
{
	struct flow from = { 0 };

	if (word && (hosted || url_is(word) || is_one_of(*word, "./~")))
		repository_add(&from, c->cwd, word, true);
	install_into(c, &from, command_option(c, "dest dir"));
}

static void from_repository(struct shell_command *c, struct command_words w)
{
	install_skills(c, w.n ? *w.v : command_option(c, "url repo"), true);
}

static void from_update(struct shell_command *c, struct command_words w)
{
	(void)w;
	install_skills(c, NULL, false);
}

static void from_repository_option(struct shell_command *c,
				   struct command_words w)
{
	w.n = 0;
	from_repository(c, w);
}

static void from_prefixed(struct shell_command *c, struct command_words w)
{
	struct span word = span_of(w.n ? *w.v : NULL);
	struct flow from = { 0 };

	if (span_starts(word, "npm:"))
		add_package(c, &from, NPM, word.p + strlen("npm:"));
	else if (span_starts(word, "git:") && !url_is(word.p))
		repository_add(&from, c->cwd, word.p + strlen("git:"), true);
	else if (word.n)
		repository_add(&from, c->cwd, word.p, false);
	install_into(c, &from, NULL);
}

/* A short name means something only to the program's own catalogue. */
static void from_catalogue(struct shell_command *c, struct command_words w)
{
	struct span word = span_of(w.n ? *w.v : NULL);

	if (span_starts(word, "npm:") || span_starts(word, "git:"))
		from_prefixed(c, w);
	else
		install_skills(c, w.n ? *w.v : NULL, false);
}

static void from_clone(struct shell_command *c, struct command_words w)
{
	if (w.n)
		repository_clone(c, c->cwd, *w.v,
				 w.n > 1 && !is_one_of(w.v[1][0], "-") ? w.v[1]
								       : NULL,
				 true);
}

/* Like a clone, but by default into the working directory. */
static void from_export(struct shell_command *c, struct command_words w)
{
	struct flow from = { 0 };

	if (w.n)
		repository_add(&from, c->cwd, *w.v, true);
	install_into(c, &from, w.n > 1 ? w.v[1] : ".");
}

static void from_npm(struct shell_command *c, struct command_words w)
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
			t = install_into(c, &one, dir);
		if (t)
			t->replaces = t->folder = true;
		flow_release(&one);
		free(dir);
	}
	if (w.n && !command_option(c, "ignore-scripts"))
		may_install_skills(c, &all);
	flow_release(&all);
}

static void from_pypi(struct shell_command *c, struct command_words w)
{
	const char *dir = command_option(c, "t target prefix root");
	struct flow from = { 0 };

	for (size_t i = 0; i < w.n; i++)
		add_package(c, &from, PYPI, w.v[i]);
	if (dir)
		install_into(c, &from, dir);
	else if (w.n)
		may_install_skills(c, &from);
}

/* The kinds of installer. rules/installers.yaml describes each. */
static const struct {
	const char *name;
	void (*describe)(struct shell_command *c, struct command_words w);
} kinds[] = {
	{ "repository", from_repository },
	{ "repository-option", from_repository_option },
	{ "catalogue", from_catalogue },
	{ "prefixed", from_prefixed },
	{ "update", from_update },
	{ "clone", from_clone },
	{ "export", from_export },
	{ "npm", from_npm },
	{ "pypi", from_pypi },
};

static int add_installers(void *context, const struct yaml *root)
{
	const struct yaml *map = yaml_get(root, "installers");

	(void)context;
	for (size_t i = 0; map && i < map->items.n; i++) {
		const struct yaml *item = &map->items.v[i];
		size_t k = 0;

		while (k < LEN(kinds) && !str_eq(item->text, kinds[k].name))
			k++;
		if (k == LEN(kinds))
			return yaml_fault(item, "unknown kind of installer");
		PUSH(installers, (struct installer){ xstrdup(item->key),
						     kinds[k].describe });
	}
	return 0;
}

static bool is_among(struct span word, struct span alternatives)
{
	struct span one;

	while (span_cut(&alternatives, '|', &one))
		if (span_eq(word, one))
			return true;
	return false;
}

/* If the command starts as the pattern does, moves past those words. */
static bool match_pattern(struct command_words *w, const char *pattern)
{
	struct span name = { w->name, strcspn(w->name, "@") };
	struct span rest = span_of(pattern), part;
	size_t n = 0;

	if (!span_cut(&rest, ' ', &part) || !is_among(name, part))
		return false;
	for (; span_cut(&rest, ' ', &part); n++)
		if (n == w->n || !is_among(span_of(w->v[n]), part))
			return false;
	if (n) {
		w->v += n;
		w->n -= n;
	}
	return true;
}

static bool is_installer_script(const char *path)
{
	struct span name = span_of(path_base(path));

	name.n = strcspn(name.p, ".-_");
	return strpbrk(path, "./") && span_in(name, "install setup");
}

bool install_describe(struct shell_command *c)
{
	struct command_words w = { c->name, c->operands.v, c->operands.n };
	const char *program = command_program(c), *registry = NULL;
	struct flow from = { 0 };

	if (command_option(c, "h help list dry-run"))
		return false;
	if (!installers.n &&
	    (rules_load(NULL, "installers.yaml", add_installers, NULL) < 0 ||
	     rules_load(NULL, "harnesses/*.yaml", add_installers, NULL) < 0))
		die("%s", error_take_message());
	for (size_t i = 0; i < LEN(runners); i++)
		if (match_pattern(&w, runners[i].pattern) && w.n) {
			program = *w.v++;
			w.n--;
			w.name = path_base(program);
			registry = runners[i].registry;
		}
	EACH (installer, installers)
		if (match_pattern(&w, installer->pattern)) {
			installer->describe(c, w);
			return true;
		}
	/*
	 * The program is unknown, but its words may suggest that it installs.
	 */
	if (registry && (strstr(program, "skill") ||
			 (w.n && str_in(*w.v, "install init add setup"))))
		add_package(c, &from, registry, program);
	else if (!registry && is_installer_script(program))
		flow_add_file(&from, c->cwd, program);
	if (from.inputs.n)
		may_install_skills(c, &from);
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
		may_install_skills(c, &from);
}
