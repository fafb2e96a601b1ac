#include "agent/uses/scope.h"

#include <unistd.h>

#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/tree/imports.h"

/* The most files that one session's instructions are followed to. */
#define IMPORTED_MAX 1024

/* Where one harness loads from in one folder. */
struct area {
	struct strings roots;
	struct file_patterns patterns;
	struct strings dirs; /* the folder, those above it, its main checkout */
};

static void add_pattern(struct area *area, const struct file_pattern *p)
{
	char *real = path_real(p->path);

	file_patterns_add(&area->patterns, p->kind, p->path);
	if (!str_eq(real, p->path))
		file_patterns_add(&area->patterns, p->kind, real);
	free(real);
}

/* Adds the files that the instructions import, at any depth. */
static void add_imports(struct area *area, const struct strings *instructions)
{
	struct strings files = { 0 };
	struct buf text = { 0 };

	EACH (file, *instructions)
		strings_add(&files, *file);
	for (size_t i = 0; i < files.n && files.n < IMPORTED_MAX; i++) {
		struct strings found = { 0 };

		if (file_read(files.v[i], &text, INSTRUCTIONS_MAX) == 0)
			imports_find(buf_span(&text), files.v[i], IMPORTED_MAX,
				     &found);
		EACH (path, found) {
			add_pattern(area, &(struct file_pattern){
						  *path, KIND_INSTRUCTIONS });
			strings_add_once(&files, *path);
		}
		strings_release(&found);
	}
	strings_release(&files);
	buf_release(&text);
}

/* Is it a file that the harness reads only where its usual ones are missing? */
static bool is_passed_over(const struct harness_config *h, const char *path)
{
	return strings_has(&h->profile->loading.files.instructions.fallback,
			   path_base(path)) &&
	       !strings_has(&h->instructions, path) && access(path, F_OK) == 0;
}

static struct area *area_new(struct scopes *s, const struct profile *profile,
			     const char *cwd)
{
	struct area *area = xcalloc(1, sizeof(*area));
	struct harness_config h;
	struct project project;

	project_init(&project, *cwd == '/' ? cwd : "/",
		     *cwd == '/' ? FOR_SESSION : FOR_USER, &s->documents);
	harness_config_init(&h, &project, profile);
	EACH (root, h.roots) {
		strings_add(&area->roots, root->path);
		PUSH(area->roots, path_real(root->path));
	}
	EACH (pattern, h.patterns)
		if (!is_passed_over(&h, pattern->path))
			add_pattern(area, pattern);
	add_imports(area, &h.instructions);
	for (size_t i = 0; i < project.dirs.n; i++)
		if (!i || (i <= project.top && project.top < project.dirs.n))
			strings_add(&area->dirs, project.dirs.v[i]);
	if (project.main)
		strings_add(&area->dirs, project.main);
	harness_config_release(&h);
	project_release(&project);
	return area;
}

static void area_free(void *value)
{
	struct area *area = value;

	strings_release(&area->roots);
	file_patterns_release(&area->patterns);
	strings_release(&area->dirs);
	free(area);
}

void scopes_release(struct scopes *s)
{
	table_release(&s->places, area_free);
	documents_release(&s->documents);
}

/* Is the name this path, with a dash for all but its letters and digits? */
static bool spells(const char *name, const char *path)
{
	for (; *name && *path; name++, path++)
		if (*name != (is_alnum(*path) ? *path : '-'))
			return false;
	return !*name && !*path;
}

/*
 * A "*" that is a whole component of a pattern for memory stands for one folder
 * for each project or agent. A session's own holds its transcript, or is named
 * after its project.
 */
static bool is_own_memory(const struct area *area,
			  const struct activity *session, const char *pattern,
			  const char *path)
{
	size_t at = span_find(span_of(pattern), "/*/");
	char *start, *folder, *own;
	bool is_own;

	if (!pattern[at])
		return true;
	start = span_dup((struct span){ pattern, at + 2 });
	folder = path_match_start(start, path);
	own = path_match_start(start, session->folder);
	is_own = !folder || str_eq(folder, own) ||
		 (!own && *path_base(folder) != '-');
	EACH (dir, area->dirs)
		is_own = is_own || spells(path_base(folder), *dir);
	free(start);
	free(folder);
	free(own);
	return is_own;
}

static bool holds_path(const struct area *area, const struct activity *session,
		       enum item_kind kind, const char *path)
{
	EACH (p, area->patterns)
		if (kind != KIND_SKILL && pattern_fits(p->path, path) &&
		    (p->kind != KIND_MEMORY ||
		     is_own_memory(area, session, p->path, path)))
			return true;
	EACH (root, area->roots)
		if (!item_kind_is_notes(kind) && path_below(path, *root))
			return true;
	return false;
}

bool scope_holds(struct scopes *s, const struct activity *session,
		 const struct timeline *item)
{
	const struct profile *profile =
		profile_named(s->profiles, session->harness);
	struct area *area;
	char *key;

	if (!profile)
		return false;
	key = xformat("%s %s", session->harness, session->project);
	if (!(area = table_get(&s->places, span_of(key)))) {
		area = area_new(s, profile, session->project);
		table_put(&s->places, span_of(key), area);
	}
	free(key);
	EACH (path, item->paths)
		if (holds_path(area, session, item->versions.v->kind, *path))
			return true;
	return false;
}
