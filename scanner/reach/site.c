#include "scanner/reach/site.h"

#include <sys/stat.h>

#include "scanner/base/document.h"
#include "scanner/base/path.h"

void site_init(struct site *s, const char *cwd, bool repository_only)
{
	char *dir = xstrdup(cwd);
	struct stat st;

	*s = (struct site){ .top = SIZE_MAX,
			    .repository_only = repository_only };
	do {
		char *git = path_join(dir, ".git");

		if (s->top == SIZE_MAX && lstat(git, &st) == 0)
			s->top = s->dirs.n;
		strings_add(&s->dirs, dir);
		free(git);
	} while (path_up(dir));
	if (repository_only && s->top == SIZE_MAX)
		s->top = 0;
	s->top = MIN(s->top, s->dirs.n);
	free(dir);
}

void site_release(struct site *s)
{
	strings_release(&s->dirs);
}

/* The folders searched are those from `first` up to the result. */
static size_t searched(const struct site *s, enum search search, size_t *first)
{
	bool inside = s->top < s->dirs.n;

	*first = search == SEARCH_TOP ? s->top : 0;
	if (search == SEARCH_ALL && !s->repository_only)
		return s->dirs.n;
	if (search == SEARCH_CWD || (!inside && search == SEARCH_REPOSITORY))
		return 1;
	return inside ? s->top + 1 : s->dirs.n;
}

void site_paths(const struct site *s, const char *pattern, enum search search,
		struct strings *out)
{
	size_t i, end = searched(s, search, &i);
	char *path;

	if (!is_one_of(pattern[0], "$~/"))
		for (; i < end; i++)
			PUSH(*out, path_join(s->dirs.v[i], pattern));
	else if (!s->repository_only && (path = path_expand(NULL, pattern)))
		PUSH(*out, path);
}

static json_object *read_document(struct setting *h, const char *path)
{
	struct document d = document_read(path);

	if (!d.root && d.line)
		PUSH(h->troubles, xformat("%s:%zu: %s", path, d.line, d.why));
	else if (!d.root)
		PUSH(h->troubles, xformat("%s: %s", path, d.why));
	return d.root;
}

static void read_settings(struct setting *h, const struct site *s)
{
	EACH (pattern, h->profile->loading.settings) {
		struct strings paths = { 0 };

		site_paths(s, *pattern, SEARCH_REPOSITORY, &paths);
		for (size_t i = paths.n; i > 0; i--)
			PUSH(h->files,
			     (struct settings_file){
				     xstrdup(paths.v[i - 1]),
				     read_document(h, paths.v[i - 1]) });
		strings_release(&paths);
	}
}

/* The strings under a key. With `as_paths`, taken from their file's folder. */
static void listed(const struct setting *h, const char *key, bool as_paths,
		   struct strings *out)
{
	EACH (file, h->files) {
		json_object *value = key ? json_get(file->root, key) : NULL;
		char *dir = xstrdup(file->path);

		path_up(dir);
		for (size_t i = 0; i < MAX(json_count(value), 1); i++) {
			const char *s = json_str(
				json_count(value) ? json_at(value, i) : value,
				"");
			char *item = !s || is_one_of(*s, "!-+") || !*s ? NULL
				     : as_paths ? path_expand(dir, s)
						: xstrdup(s);

			if (item)
				PUSH(*out, item);
		}
		free(dir);
	}
}

static void add_root(struct setting *h, struct site_root root)
{
	EACH (known, h->roots)
		if (str_eq(known->path, root.path))
			return;
	root.path = xstrdup(root.path);
	root.plugin = root.plugin ? xstrdup(root.plugin) : NULL;
	root.market = root.market ? xstrdup(root.market) : NULL;
	PUSH(h->roots, root);
}

static bool is_trusted(const struct setting *h, const struct site *s)
{
	struct strings dirs = { 0 };
	bool trusted = !h->profile->loading.trusted || s->repository_only;

	listed(h, h->profile->loading.trusted, true, &dirs);
	EACH (dir, dirs) {
		char *real = path_real(*dir);

		trusted |=
			s->top < s->dirs.n && str_eq(real, s->dirs.v[s->top]);
		free(real);
	}
	strings_release(&dirs);
	return trusted;
}

/* Searching upwards comes to the home directory, whose roots are the user's. */
static bool is_users(const struct loading *l, const char *path)
{
	EACH (root, l->roots)
		if (str_eq(root->path, path))
			return true;
	return false;
}

static void add_roots(struct setting *h, const struct site *s)
{
	const struct loading *l = &h->profile->loading;
	struct strings paths = { 0 };
	bool trusted = is_trusted(h, s);

	EACH (root, l->roots) {
		bool project = root->path[0] != '/';

		site_paths(s, root->path, root->layout.search, &paths);
		EACH (path, paths)
			if (!project || s->repository_only ||
			    !is_users(l, *path))
				add_root(h,
					 (struct site_root){
						 *path, root->layout, project,
						 project && !trusted, NULL,
						 NULL });
		strings_release(&paths);
	}
	listed(h, l->more_roots, true, &paths);
	EACH (path, paths)
		add_root(h, (struct site_root){ .path = *path,
						.layout = l->layout });
	strings_release(&paths);
}

static void add_plugin(struct setting *h, const char *folder, char *plugin,
		       char *market)
{
	struct site_root root = { path_join(folder, "skills"),
				  h->profile->loading.layout,
				  false,
				  false,
				  plugin,
				  market };

	add_root(h, root);
	free(root.path);
}

/* As Claude Code lists them: {"plugins": {"NAME@MARKET": [{"installPath":
 * ...}]}} */
static void add_indexed(struct setting *h, const struct site *s,
			const char *file)
{
	json_object *index = read_document(h, file),
		    *plugins = json_get(index, "plugins");

	if (json_object_is_type(plugins, json_type_object)) {
		json_object_object_foreach (plugins, id, installs) {
			char *name = span_dup(
				span_take(span_of(id), strcspn(id, "@")));

			for (size_t i = 0; i < MAX(json_count(installs), 1);
			     i++) {
				json_object *one =
					json_count(installs)
						? json_at(installs, i)
						: installs;
				const char *project =
					json_str(one, "projectPath");

				if (json_text(one, "installPath").p[0] == '/' &&
				    (!project ||
				     path_below(s->dirs.v[0], project)))
					add_plugin(h,
						   json_str(one, "installPath"),
						   name,
						   id + strlen(name) +
							   (id[strlen(name)] ==
							    '@'));
			}
			free(name);
		}
	}
	json_object_put(index);
}

/* Each {part} of the pattern stands for any folder, {version} for the newest.
 */
static void add_folders(struct setting *h, const char *pattern, char *plugin,
			char *market)
{
	struct span whole = span_of(pattern),
		    part = span_between(whole, "/{", "}");
	size_t at = span_find(whole, "/{");
	char *dir = xformat("%.*s/*", (int)at, pattern);
	struct strings found = { 0 };

	if (at == whole.n)
		add_plugin(h, pattern, plugin, market);
	else
		path_glob(dir, &found);
	for (size_t i = span_is(part, "version") && found.n ? found.n - 1 : 0;
	     i < found.n; i++) {
		char *name = found.v[i] + at + 1;
		char *next = xformat("%s%s", found.v[i],
				     span_skip(whole, at + part.n + 3).p);

		if (!strchr(name, '{'))
			add_folders(h, next,
				    span_is(part, "plugin") ? name : plugin,
				    span_is(part, "market") ? name : market);
		free(next);
	}
	strings_release(&found);
	free(dir);
}

static void add_plugins(struct setting *h, const struct site *s)
{
	const struct loading *l = &h->profile->loading;
	char *index =
		l->plugins.index ? path_expand(NULL, l->plugins.index) : NULL;
	char *folders = l->plugins.folders
				? path_expand(NULL, l->plugins.folders)
				: NULL;

	if (index)
		add_indexed(h, s, index);
	if (folders)
		add_folders(h, folders, NULL, NULL);
	free(index);
	free(folders);
}

/* Returns whether there were any. A name that cannot be looked at counts. */
static bool add_instructions(struct setting *h, const char *dir,
			     const struct strings *names)
{
	size_t before = h->instructions.n;

	EACH (name, *names) {
		char *path = path_expand(dir, *name);

		if (path && !(h->profile->loading.instructions.first_only &&
			      h->instructions.n > before))
			path_glob(path, &h->instructions);
		free(path);
	}
	return h->instructions.n > before;
}

static void find_instructions(struct setting *h, const struct site *s)
{
	const struct instructions *in = &h->profile->loading.instructions;
	struct strings named = { 0 };
	size_t first, end = searched(s, in->search, &first);

	if (!s->repository_only)
		add_instructions(h, NULL, &in->user);
	listed(h, in->named_by, false, &named);
	for (; end > first; end--)
		if (!add_instructions(h, s->dirs.v[end - 1],
				      named.n ? &named : &in->project))
			add_instructions(h, s->dirs.v[end - 1], &in->fallback);
	strings_release(&named);
}

void setting_init(struct setting *h, const struct site *s,
		  const struct profile *p)
{
	*h = (struct setting){ .profile = p };
	read_settings(h, s);
	add_roots(h, s);
	if (!s->repository_only)
		add_plugins(h, s);
	find_instructions(h, s);
}

void setting_release(struct setting *h)
{
	EACH (file, h->files) {
		free(file->path);
		json_object_put(file->root);
	}
	EACH (root, h->roots) {
		free(root->path);
		free(root->plugin);
		free(root->market);
	}
	free(h->files.v);
	free(h->roots.v);
	strings_release(&h->instructions);
	strings_release(&h->troubles);
}
