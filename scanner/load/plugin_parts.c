#include "scanner/load/plugin_parts.h"

#include "scanner/base/path.h"

/* How deep to look for the skills of a broken manifest. */
#define UNDECLARED_DEPTH 6

/* One kind of item in one plugin. */
struct part_search {
	struct harness_config *h;
	const struct plugin *plugin;
	const struct plugin_part *part;
	enum declared_paths accepted;
};

struct declared_path {
	char *path;
	const char *name; /* that a map gives it, or NULL */
};

struct declared {
	struct declared_path *v;
	size_t n, cap;
};

static bool is_plain(struct span text)
{
	struct span part;

	if (!span_starts(text, "./") || span_is(text, "./") ||
	    span_starts(text, ".//"))
		return false;
	while (span_cut(&text, '/', &part))
		if (span_is(part, ".."))
			return false;
	return true;
}

static void declare(const struct part_search *s, const char *text,
		    const char *name, struct declared *out)
{
	const char *folder = s->plugin->folder;
	char *path;

	if (!text || !*text || plugin_limit_reached(s->h, out->n) ||
	    (s->accepted == PATHS_PLAIN && !is_plain(span_of(text))) ||
	    (s->accepted == PATHS_GLOB && is_one_of(*text, "!+-")))
		return;
	path = path_resolve(folder, text);
	if (s->accepted == PATHS_GLOB || path_below(path, folder))
		PUSH(*out, (struct declared_path){ path, name });
	else
		free(path);
}

/* A path, a list of paths, or for commands {NAME: {"source": PATH}}. */
static void read_declared(const struct part_search *s, json_object *value,
			  struct declared *out)
{
	JSON_EACH (item, value)
		if (!json_str(item.v, ""))
			return;
	declare(s, json_str(value, ""), NULL, out);
	JSON_EACH (item, value)
		declare(s, json_str(item.v, ""), NULL, out);
	JSON_FIELDS (field, s->part->kind == KIND_COMMAND ? value : NULL)
		declare(s, json_str(field.val, "source"), field.key, out);
}

static void declared_release(struct declared *list)
{
	EACH (each, *list)
		free(each->path);
	free(list->v);
}

static bool has_file(struct harness_config *h, const char *dir,
		     const char *name)
{
	char *path = path_join(dir, name);
	bool found = plugin_probe(h, path);

	free(path);
	return found;
}

static bool names_files(const struct part_search *s, const char *path)
{
	if (s->accepted == PATHS_GLOB && strchr(path, '*'))
		return true;
	return (s->part->loose || s->part->kind != KIND_SKILL) &&
	       span_ends(span_of(path), ".md");
}

/* For a file or a pattern, the root is the folder above, limited by `only`. */
static void add_root(const struct part_search *s, struct declared_path at,
		     const char *off)
{
	const struct plugin_part *part = s->part;
	struct harness_root root = { .path = xstrdup(at.path),
				     .layout = s->h->profile->loading.layout,
				     .project = s->plugin->project,
				     .plugin = s->plugin->name,
				     .market = s->plugin->market,
				     .owner = s->plugin,
				     .off = off,
				     .name = at.name };

	if (names_files(s, at.path)) {
		while (path_up(root.path) && strchr(root.path, '*'))
			;
		root.only = xstrdup(path_below(at.path, root.path));
	}
	if (part->kind == KIND_COMMAND)
		root.layout.flat = FLAT_COMMAND;
	else
		root.layout.flat = part->loose ? FLAT_LISTED : FLAT_IGNORED;
	if (part->kind == KIND_COMMAND && s->plugin->bound)
		root.layout.linked_file = root.layout.linked_folder = false;
	if (part->depth) {
		root.layout.min_depth = 1;
		root.layout.max_depth = part->depth;
	}
	if (part->single && !root.only &&
	    has_file(s->h, root.path, SKILL_FILE)) {
		root.layout.min_depth = root.layout.max_depth = 0;
		root.single = true;
	}
	if (harness_config_may_search(s->h, root.path))
		harness_config_add_root(s->h, root);
	free(root.path);
	free(root.only);
}

/* `off` says why the harness passes the path over, or is NULL. */
static void add_path(const struct part_search *s, struct declared_path at,
		     const char *off)
{
	const struct plugin_part *part = s->part;
	char *pattern;

	if (part->kind == KIND_SKILL || part->offered)
		add_root(s, at, off);
	if (part->kind == KIND_SKILL)
		return;
	pattern = path_join(at.path, part->files && !names_files(s, at.path)
					     ? part->files
					     : "");
	if (harness_config_may_expand(s->h, pattern))
		file_patterns_add(&s->h->patterns, part->kind, pattern);
	if (part->kind == KIND_INSTRUCTIONS && !off && !s->plugin->off)
		path_glob_last(pattern, &s->h->instructions);
	free(pattern);
}

static bool any_exists(struct harness_config *h, const struct declared *list)
{
	EACH (each, *list)
		if (plugin_probe(h, each->path))
			return true;
	return false;
}

/* An entry whose source is the whole marketplace gets only those it lists. */
static bool entry_chooses(const struct part_search *s,
			  const struct declared *listed)
{
	if (s->part->kind != KIND_SKILL ||
	    !span_in(json_text(s->plugin->entry, "source"), ". ./"))
		return false;
	EACH (each, *listed)
		if (str_eq(each->path, s->plugin->folder))
			return false;
	return any_exists(s->h, listed);
}

static void add_part(const struct part_search *s)
{
	const struct plugin *p = s->plugin;
	const struct plugin_part *part = s->part;
	json_object *key = part->key ? json_get(p->manifest, part->key) : NULL;
	struct declared_path usual = { 0 };
	struct declared own = { 0 }, listed = { 0 };
	const char *off = NULL, *unused = NULL;

	read_declared(s, key, &own);
	if (part->key)
		read_declared(s, json_get(p->entry, part->key), &listed);
	if (entry_chooses(s, &listed))
		unused = off = "its plugin's entry in the marketplace lists "
			       "other skills";
	else if ((part->usual == DEFAULT_UNDECLARED && key) ||
		 (part->usual == DEFAULT_FALLBACK && own.n))
		unused = "its plugin's manifest names other paths";
	if (part->path)
		usual.path = path_join(p->folder, part->path);
	if (usual.path && !unused)
		add_path(s, usual, NULL);
	EACH (each, listed)
		add_path(s, *each, NULL);
	EACH (each, own)
		add_path(s, *each, off);
	if (usual.path && unused)
		add_path(s, usual, unused);
	if (part->top && !key && (p->form || !any_exists(s->h, &listed)) &&
	    has_file(s->h, p->folder, SKILL_FILE) &&
	    !(usual.path && plugin_probe(s->h, usual.path)))
		add_path(s, (struct declared_path){ p->folder, NULL }, off);
	declared_release(&own);
	declared_release(&listed);
	free(usual.path);
}

static const struct plugin_parts *parts_of(const struct harness_config *h,
					   const struct plugin *p)
{
	return p->form && p->form->parts.n ? &p->form->parts
					   : &h->profile->loading.plugins.parts;
}

void plugin_parts_add(struct harness_config *h, struct plugin *p)
{
	static const struct plugin_part anywhere = { .kind = KIND_SKILL,
						     .depth =
							     UNDECLARED_DEPTH };
	struct part_search s = { .h = h,
				 .plugin = p,
				 .accepted =
					 h->profile->loading.plugins.paths };

	EACH (part, *parts_of(h, p)) {
		s.part = part;
		add_part(&s);
	}
	/* An unreadable manifest or list may have named any skill in it. */
	s.part = &anywhere;
	if (p->unlocated ||
	    (p->form && p->off && !json_first_field(p->manifest).key))
		add_root(&s, (struct declared_path){ p->folder, NULL }, NULL);
}

static void check_key(struct plugin *p, const char *key)
{
	if (key && json_get(p->entry, key))
		plugin_turn_off(p,
				"it has a manifest, but its marketplace gives "
				"'%s' with 'strict' false",
				key);
}

void plugin_parts_check(const struct harness_config *h, struct plugin *p)
{
	if (!p->form || !json_get(p->entry, "strict") ||
	    json_true(p->entry, "strict"))
		return;
	EACH (part, *parts_of(h, p))
		check_key(p, part->key);
	check_key(p, "hooks");
	check_key(p, "outputStyles");
}
