#include "agent/notice/scope.h"

#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/git/layout.h"
#include "scanner/load/plugin.h"
#include "scanner/tree/file_walk.h"

struct load_scope {
	const struct settings *settings;
	const char *harness, *cwd;
	bool opened, unsure;
	struct documents documents;
	struct project project;
	const char *top; /* of the work tree, or else the working directory */
	struct strings roots;
	struct strings bundled, added; /* roots, by their real paths */
	struct strings user_roots, project_roots; /* of every profile */
	struct file_patterns files;
	struct file_patterns places; /* all of those, as spelled and as real */
	struct strings nested;	     /* patterns, relative to `top` */
	/* The real paths of what links and imports lead to: */
	bool walked;
	struct table reached;
};

struct load_scope *scope_new(const struct settings *settings,
			     const char *harness, const char *cwd)
{
	struct load_scope *s = xcalloc(1, sizeof(*s));

	*s = (struct load_scope){ settings, harness, .cwd = cwd };
	return s;
}

void scope_free(struct load_scope *s)
{
	project_release(&s->project);
	documents_release(&s->documents);
	strings_release(&s->roots);
	strings_release(&s->bundled);
	strings_release(&s->added);
	strings_release(&s->user_roots);
	strings_release(&s->project_roots);
	file_patterns_release(&s->files);
	file_patterns_release(&s->places);
	strings_release(&s->nested);
	table_release(&s->reached, NULL);
	free(s);
}

static void add_place(struct load_scope *s, enum item_kind kind,
		      const char *pattern)
{
	const char *below = path_below(pattern, s->top);
	char *real = path_real_dangling(pattern);

	file_patterns_add(&s->places, kind, pattern);
	if (real && !str_eq(real, pattern))
		file_patterns_add(&s->places, kind, real);
	if (below && !path_holds_home(s->top))
		PUSH(s->nested, path_join("**", below));
	free(real);
}

static void add_root(struct load_scope *s, const struct harness_root *root)
{
	bool commands = root->layout.flat == FLAT_COMMAND;
	char *all = path_join(root->path, "**/*");

	add_place(s, KIND_SKILL, root->path);
	add_place(s, KIND_SKILL, all);
	if (commands)
		file_patterns_add(&s->files, KIND_COMMAND, all);
	else
		strings_add(&s->roots, root->path);
	if (str_eq(root->layout.group, "bundled"))
		PUSH(s->bundled, path_real(root->path));
	free(all);
}

/* A root that is recorded but not listed may be read, unless it has plugins. */
static void add_unlisted_root(struct load_scope *s,
			      const struct harness_config *h, char *path)
{
	bool skip = strchr(path, '*');

	EACH (pattern, h->profile->version_folders)
		skip = skip || path_below(*pattern, path);
	EACH (p, h->plugins)
		skip = skip || ((*p)->folder && path_below((*p)->folder, path));
	EACH (root, h->roots)
		skip = skip || path_below(root->path, path);
	if (!skip)
		add_root(s, &(struct harness_root){ .path = path });
}

/* If no settings file lists any plugin, the list may be given elsewhere. */
static bool is_off(const struct harness_config *h, const struct plugin *p)
{
	const char *key = h->profile->loading.plugins.enabled;
	bool listed = !key;

	EACH (file, h->files)
		listed = listed || json_get(file->root, key);
	return p && p->off && listed;
}

static bool is_switched_off(const struct harness_config *h, const char *path)
{
	bool off = false;

	EACH (p, h->plugins) {
		if (!(*p)->folder || !path_below(path, (*p)->folder))
			continue;
		if (!is_off(h, *p))
			return false;
		off = true;
	}
	return off;
}

/* A file such as AGENTS.md may be read only where another is missing. */
static bool is_passed_over(const struct harness_config *h, const char *path)
{
	const struct instructions *in = &h->profile->loading.files.instructions;
	const char *name = path_base(path);
	struct stat st;

	return (strings_has(&in->fallback, name) ||
		(in->first_only && strings_has(&in->project, name))) &&
	       !strings_has(&h->instructions, path) &&
	       file_stat(path, &st) == 0;
}

static void read_added_roots(struct load_scope *s,
			     const struct profiles *profiles)
{
	EACH (root, s->settings->roots)
		PUSH(s->added, path_real(*root));
	if (s->settings->hosted_root)
		PUSH(s->added, path_real(s->settings->hosted_root));
	EACH (p, *profiles) {
		EACH (root, p->roots)
			strings_add(&s->user_roots, *root);
		EACH (root, p->project_roots)
			strings_add(&s->project_roots, *root);
	}
}

static void read_places(struct load_scope *s, const struct profile *p)
{
	struct harness_config h;

	project_init(&s->project, s->cwd, FOR_SESSION, &s->documents);
	s->top = s->project.top < s->project.dirs.n
			 ? s->project.dirs.v[s->project.top]
			 : s->cwd;
	harness_config_init(&h, &s->project, p);
	/* Settings that cannot be read may switch anything on. */
	EACH (root, h.roots)
		if (h.errors.n || (!root->off && !is_off(&h, root->owner)))
			add_root(s, root);
	EACH (plugin, h.plugins)
		if ((*plugin)->folder && (h.errors.n || !is_off(&h, *plugin)))
			add_place(s, KIND_SKILL, (*plugin)->folder);
	EACH (root, p->roots)
		add_unlisted_root(s, &h, *root);
	EACH (pattern, h.patterns) {
		if (!h.errors.n && (is_switched_off(&h, pattern->path) ||
				    is_passed_over(&h, pattern->path)))
			continue;
		add_place(s, pattern->kind, pattern->path);
		file_patterns_add(&s->files, pattern->kind, pattern->path);
	}
	harness_config_release(&h);
	documents_release(&s->documents);
}

void scope_open(struct load_scope *s)
{
	const struct profile *p = NULL;
	struct profiles profiles;

	if (s->opened)
		return;
	s->opened = true;
	if (profiles_load(&profiles, s->settings->rules_dir) == 0)
		p = profile_named(&profiles, s->harness);
	else
		free(error_take_message());
	s->unsure = !p || !p->loading.known;
	if (!s->unsure) {
		read_added_roots(s, &profiles);
		read_places(s, p);
	}
	profiles_release(&profiles);
}

void scope_forget_walk(struct load_scope *s)
{
	s->walked = false;
	table_release(&s->reached, NULL);
}

/* Is the name a path, with dashes for all but its letters and digits? */
static bool spells(struct span name, const char *path)
{
	bool same = path && name.n == strlen(path);

	for (size_t i = 0; same && i < name.n; i++)
		same = name.p[i] == path[i] ||
		       (name.p[i] == '-' && !is_alnum(path[i]));
	return same;
}

/* A project's memory lies outside it, in a folder that is named after it. */
static bool is_others_memory(const struct load_scope *s, const char *path)
{
	struct span rest = span_of(path), name;
	bool named = false;

	while (span_cut(&rest, '/', &name)) {
		if (spells(name, s->top) || spells(name, s->cwd) ||
		    spells(name, s->project.main))
			return false;
		named |= name.n && *name.p == '-';
	}
	return named;
}

/* A session that works in a subfolder may load what is there. */
static bool is_nested(const struct load_scope *s, const char *path)
{
	const char *below = path_below(path, s->top);
	struct git_layout git;
	bool fits = false;

	EACH (pattern, s->nested)
		fits |= below && pattern_fits(*pattern, below);
	if (!fits || !git_layout_around(path, &git))
		return fits;
	/* A submodule counts; a worktree, or one of many clones, does not. */
	fits = !path_below(git.top, s->top) || str_eq(git.top, s->top) ||
	       (s->project.top < s->project.dirs.n &&
		str_eq(git.own, git.common));
	git_layout_release(&git);
	return fits;
}

static bool is_below(const char *path, const char *root)
{
	char *start = path_match_start(root, path);
	bool below = start;

	free(start);
	return below;
}

/* Nothing says who reads a root that the user has added. */
static bool is_in_added_root(const struct load_scope *s, const char *path)
{
	bool added = false;

	EACH (root, s->added)
		added |= is_below(path, *root);
	if (!added)
		return false;
	EACH (root, s->user_roots) {
		char *real = path_real(*root);

		added = added && !is_below(path, real);
		free(real);
	}
	EACH (root, s->project_roots)
		added = added && !strstr(path, *root);
	return added;
}

static void on_item(void *context, const struct found_item *found)
{
	struct load_scope *s = context;
	char *path =
		node_path(found->kind == KIND_SKILL ? found->dir : found->file);

	if (found->kind != KIND_MEMORY ||
	    !is_others_memory(s, found->logical_path))
		table_add(&s->reached, span_of(path));
	free(path);
}

static void walk_places(struct load_scope *s)
{
	struct import_cache imports = { 0 };
	struct ignore ignore = { 0 };
	struct mirror mirror;
	struct walk walk = { &mirror, (int)s->settings->depth, on_item, NULL,
			     s };

	s->walked = true;
	if (ignore_load(&ignore, s->settings->rules_dir) == 0) {
		mirror_init(&mirror, &ignore, NULL);
		walk_roots(&walk, &s->roots);
		walk_files(&walk, &s->files, &imports, NULL);
		mirror_release(&mirror);
	} else {
		free(error_take_message());
		s->unsure = true;
	}
	import_cache_release(&imports);
	ignore_release(&ignore);
}

/* Goes by the path alone, so the item need not be there. */
static bool is_in_place(struct load_scope *s, const char *path)
{
	scope_open(s);
	if (s->unsure)
		return true;
	EACH (place, s->places)
		if (pattern_fits(place->path, path))
			return place->kind != KIND_MEMORY ||
			       !is_others_memory(s, path);
	return is_nested(s, path) || is_in_added_root(s, path);
}

/* A link stays behind when the skill that it leads to goes. */
static bool is_linked(const struct load_scope *s, const char *path)
{
	bool linked = false;

	EACH (root, s->roots) {
		char *link = path_join(*root, path_base(path));
		struct stat st;
		char *target = file_lstat(link, &st) == 0 && S_ISLNK(st.st_mode)
				       ? path_real_dangling(link)
				       : NULL;

		linked |= str_eq(target, path);
		free(target);
		free(link);
	}
	return linked;
}

bool scope_has_path(struct load_scope *s, const char *path)
{
	if (is_in_place(s, path))
		return true;
	if (!s->walked)
		walk_places(s);
	return s->unsure || table_get(&s->reached, span_of(path)) ||
	       is_linked(s, path);
}

bool scope_has(struct load_scope *s, const struct version *v)
{
	return (v->logical_path && is_in_place(s, v->logical_path)) ||
	       (v->path && scope_has_path(s, v->path));
}

bool scope_is_bundled(struct load_scope *s, const char *path)
{
	scope_open(s);
	EACH (root, s->bundled)
		if (path_below(path, *root))
			return true;
	return false;
}
