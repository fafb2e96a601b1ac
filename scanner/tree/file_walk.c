#include "scanner/tree/file_walk.h"

#include <errno.h>

#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/text/plain.h"
#include "scanner/tree/imports.h"

struct file_imports {
	uint64_t tick; /* of the file, when it was read */
	struct strings paths;
};

struct matched_file {
	struct node *node;
	char *path, *logical_path;
	const char *pattern;
	enum item_kind kind;
	struct skill_links links;
	bool too_many_links;
	struct strings aliases; /* the links that lead to the file itself */
};

struct file_walk {
	const struct walk *w;
	const struct file_pattern *pattern; /* being expanded, or NULL */
	VEC(struct matched_file *) files;
	struct table by_path;
	struct link_map links;
	struct import_cache *before, after;
};

static void imports_free(void *value)
{
	struct file_imports *imports = value;

	strings_release(&imports->paths);
	free(imports);
}

void import_cache_release(struct import_cache *cache)
{
	table_release(&cache->by_file, imports_free);
}

static void add_links(struct file_walk *fw, struct matched_file *f,
		      const char *logical_path)
{
	struct mirror *m = fw->w->mirror;
	struct nodes links = { 0 };

	mirror_trace(m, m->root, logical_path, &links);
	f->too_many_links |= !link_map_put_all(&fw->links, &links, &f->links);
	EACH (it, links) {
		char *path = node_path(*it);

		if (skill_links_get(&f->links, path) &&
		    mirror_resolve(m, m->root, path) == f->node)
			strings_add_once(&f->aliases, path);
		free(path);
	}
	free(links.v);
}

/*
 * Of several ways to one file, its own path beats a link, and any other kind
 * says more than "instructions". An import changes nothing.
 */
static void on_match(void *context, const char *logical_path, struct node *node,
		     int error)
{
	struct file_walk *fw = context;
	const struct file_pattern *pattern = fw->pattern;
	struct matched_file *f;
	char *path;

	if (!node) {
		if (fw->w->on_obstacle && pattern)
			fw->w->on_obstacle(fw->w->context, logical_path,
					   error == E2BIG ? OBSTACLE_TOO_MANY
							  : OBSTACLE_UNREADABLE,
					   error);
		return;
	}
	path = node_path(node);
	if (!(f = table_get(&fw->by_path, span_of(path)))) {
		f = xcalloc(1, sizeof(*f));
		/* An import is often spelled with "..". */
		*f = (struct matched_file){
			.node = node,
			.path = xstrdup(path),
			.logical_path = pattern ? xstrdup(logical_path)
						: path_real_dir(logical_path),
			.pattern = pattern ? pattern->path : NULL,
			.kind = KIND_INSTRUCTIONS
		};
		table_put(&fw->by_path, span_of(path), f);
		PUSH(fw->files, f);
	}
	if (!str_eq(logical_path, path))
		add_links(fw, f, logical_path);
	else if (pattern)
		str_set(&f->logical_path, path);
	if (pattern && f->kind == KIND_INSTRUCTIONS)
		f->kind = pattern->kind;
	free(path);
}

/* What the file imports when it is read at `path`. */
static const struct strings *
imports_of(struct file_walk *fw, const struct matched_file *f, const char *path)
{
	struct file_imports *imports =
		table_get(&fw->before->by_file, span_of(path));
	struct buf bytes = { 0 }, scratch = { 0 };

	table_remove(&fw->before->by_file, span_of(path));
	if (!imports)
		imports = xcalloc(1, sizeof(*imports));
	table_put(&fw->after.by_file, span_of(path), imports);
	if (imports->tick == f->node->tick)
		return &imports->paths;
	imports->tick = f->node->tick;
	strings_release(&imports->paths);
	if (file_read(f->path, &bytes, INSTRUCTIONS_MAX) == 0)
		imports_find(plain_decode(buf_span(&bytes), &scratch), path,
			     IMPORTS_MAX + 1, &imports->paths);
	buf_release(&bytes);
	buf_release(&scratch);
	return &imports->paths;
}

static void follow_imports(struct file_walk *fw, const struct matched_file *f,
			   const char *path)
{
	const struct strings *paths = imports_of(fw, f, path);
	struct mirror *m = fw->w->mirror;

	if (paths->n > IMPORTS_MAX && fw->w->on_obstacle)
		fw->w->on_obstacle(fw->w->context, f->logical_path,
				   OBSTACLE_IMPORTS, 0);
	for (size_t i = 0; i < MIN(paths->n, IMPORTS_MAX); i++) {
		struct node *node = mirror_resolve(m, m->root, paths->v[i]);

		if (node && node->type == NODE_FILE)
			on_match(fw, paths->v[i], node, 0);
	}
}

static void report(const struct walk *w, const struct matched_file *f)
{
	struct found_item found = { .kind = f->kind,
				    .root = f->pattern,
				    .logical_path = f->logical_path,
				    .file = f->node };

	found_item_add_path(&found, w->mirror, f->path);
	w->on_item(w->context, &found);
}

void walk_files(const struct walk *w, const struct file_patterns *patterns,
		struct import_cache *cache, links_fn *on_links)
{
	struct file_walk fw = { .w = w, .before = cache };
	struct pattern_search search = { w->mirror, on_match, &fw };

	link_map_init(&fw.links, w->mirror);
	EACH (pattern, *patterns) {
		fw.pattern = pattern;
		pattern_expand(&search, pattern->path);
	}
	fw.pattern = NULL;
	/* Imports join the list while it is being read. */
	for (size_t i = 0; i < fw.files.n; i++) {
		const struct matched_file *f = fw.files.v[i];

		report(w, f);
		if ((f->kind != KIND_INSTRUCTIONS && f->kind != KIND_RULE) ||
		    !ignore_prose(w->mirror->ignore, path_base(f->path)))
			continue;
		follow_imports(&fw, f, f->path);
		/* A harness may take a relative path from the link's folder. */
		for (size_t a = 0; a < f->aliases.n; a++)
			follow_imports(&fw, f, f->aliases.v[a]);
	}
	EACH (it, fw.files) {
		struct matched_file *f = *it;

		if (on_links)
			on_links(w->context, f->node, &f->links,
				 !f->too_many_links);
		else
			skill_links_release(&f->links);
		strings_release(&f->aliases);
		free(f->path);
		free(f->logical_path);
		free(f);
	}
	link_map_release(&fw.links);
	free(fw.files.v);
	table_release(&fw.by_path, NULL);
	import_cache_release(cache);
	*cache = fw.after;
}
