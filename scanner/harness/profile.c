#include "scanner/harness/profile.h"

#include <fnmatch.h>

#include "scanner/base/document.h"
#include "scanner/base/path.h"
#include "scanner/base/rules.h"
#include "scanner/harness/reader.h"

static void profile_release(struct profile *p)
{
	free(p->name);
	free(p->checked);
	free(p->home);
	free(p->session_variable);
	loading_release(&p->loading);
	strings_release(&p->runs.project);
	strings_release(&p->runs.plugin);
	strings_release(&p->runs.declared);
	strings_release(&p->roots);
	strings_release(&p->project_roots);
	strings_release(&p->signs);
	strings_release(&p->version_folders);
	EACH (kind, p->transcripts) {
		free(kind->reader);
		free(kind->folder);
		free(kind->files);
		strings_release(&kind->skip);
		strings_release(&kind->rows);
	}
	free(p->transcripts.v);
	*p = (struct profile){ 0 };
}

static int copy_required(const struct yaml *map, const char *key, char **to)
{
	const char *text;

	if (yaml_text(map, key, &text) < 0)
		return -1;
	*to = xstrdup(text);
	return 0;
}

/* A root whose variable is not set does not exist here, which is no fault. */
static int add_roots(struct strings *roots, const struct yaml *list)
{
	struct strings patterns = { 0 };
	int rc = yaml_strings(list, &patterns);

	EACH (pattern, patterns) {
		char *path = path_expand(NULL, *pattern);

		if (path)
			PUSH(*roots, path);
		else if (!is_one_of(**pattern, "$~"))
			rc = yaml_fault(list, "'%s' is not an absolute path",
					*pattern);
	}
	strings_release(&patterns);
	return rc;
}

/* Expands `files` that is a variable, naming one file in any folder. */
static void expand_file(struct transcript_kind *kind)
{
	char *path = path_expand(kind->folder, kind->files);

	free(kind->folder);
	kind->folder = path;
	if (path) {
		str_set(&kind->files, path_base(path));
		path_up(path);
	}
}

/* Reads `folder`: a path, or the key of a path in a harness's settings file. */
static int read_folder(const struct yaml *map, char **folder)
{
	const struct yaml *node = yaml_get(map, "folder");
	struct document settings = { 0 };
	const char *path, *key;
	char *file;

	if (!node || node->type != YAML_MAP) {
		if (yaml_text(map, "folder", &path) < 0)
			return -1;
		*folder = path_expand(NULL, path);
		return 0;
	}
	if (yaml_check_keys(node, "in key") < 0 ||
	    yaml_text(node, "in", &path) < 0 ||
	    yaml_text(node, "key", &key) < 0)
		return -1;
	file = path_expand(NULL, path);
	if (file)
		settings = document_read(file);
	path = json_str(settings.root, key);
	*folder = path ? path_absolute(NULL, path) : NULL;
	json_object_put(settings.root);
	free(file);
	return 0;
}

static int add_kind(struct profile *p, const struct yaml *map)
{
	struct transcript_kind *kind;

	PUSH(p->transcripts, (struct transcript_kind){ 0 });
	kind = &p->transcripts.v[p->transcripts.n - 1];
	if (yaml_check_keys(map, "reader folder files depth skip rows") < 0 ||
	    copy_required(map, "reader", &kind->reader) < 0 ||
	    copy_required(map, "files", &kind->files) < 0 ||
	    read_folder(map, &kind->folder) < 0 ||
	    yaml_number(map, "depth", 0, 16, &kind->depth) < 0)
		return -1;
	if (!reader_named(kind->reader))
		return yaml_fault(yaml_get(map, "reader"),
				  "there is no reader '%s'", kind->reader);
	if (kind->files[0] == '$')
		expand_file(kind);
	if (yaml_strings(yaml_get(map, "rows"), &kind->rows) < 0)
		return -1;
	/* The same format in another place need not repeat its queries. */
	if (!kind->rows.n && kind > p->transcripts.v &&
	    str_eq(kind[-1].reader, kind->reader))
		EACH (query, kind[-1].rows)
			strings_add(&kind->rows, *query);
	return yaml_strings(yaml_get(map, "skip"), &kind->skip);
}

static int read_runs(struct run_rules *r, const struct yaml *map)
{
	if (!map)
		return 0;
	if (yaml_check_keys(map, "project plugin declared") < 0 ||
	    yaml_list(map, "project", &r->project) < 0 ||
	    yaml_list(map, "plugin", &r->plugin) < 0)
		return -1;
	return yaml_list(map, "declared", &r->declared);
}

struct profile *profile_named(const struct profiles *all, const char *name)
{
	EACH (p, *all)
		if (str_eq(p->name, name))
			return p;
	return NULL;
}

/* Faults in the list are left for `doctor` to report. */
static void add_programs(struct strings *out, const struct yaml *version)
{
	for (size_t i = 0; version && i < version->items.n; i++) {
		const struct yaml *program =
			yaml_get(&version->items.v[i], "program");

		if (program && program->text)
			strings_add(out, program->text);
	}
}

static int add_profile(void *context, const struct yaml *root)
{
	const struct yaml *roots = yaml_get(root, "roots");
	const struct yaml *transcripts = yaml_get(root, "transcripts");
	const char *name, *home = NULL;
	struct profiles *all = context;
	struct profile *p;

	/* The last five keys are read where they are used: see profile.h. */
	if (yaml_check_keys(root, "name checked home session_variable roots "
				  "signs loading runs transcripts calls "
				  "hook notice gate installers version") < 0 ||
	    yaml_text(root, "name", &name) < 0 ||
	    yaml_strings(yaml_get(root, "calls"), &all->calls) < 0)
		return -1;
	add_programs(&all->programs, yaml_get(root, "version"));
	if ((p = profile_named(all, name))) {
		profile_release(p);
	} else {
		PUSH(*all, (struct profile){ 0 });
		p = &all->v[all->n - 1];
	}
	p->name = xstrdup(name);
	if (yaml_copy(root, "checked", &p->checked) < 0 ||
	    yaml_copy(root, "session_variable", &p->session_variable) < 0 ||
	    yaml_strings(yaml_get(root, "signs"), &p->signs) < 0)
		return -1;
	if (roots &&
	    (yaml_check_keys(roots, "user plugin versions project") < 0 ||
	     add_roots(&p->roots, yaml_get(roots, "user")) < 0 ||
	     add_roots(&p->roots, yaml_get(roots, "plugin")) < 0 ||
	     add_roots(&p->version_folders, yaml_get(roots, "versions")) < 0 ||
	     yaml_strings(yaml_get(roots, "project"), &p->project_roots) < 0))
		return -1;
	if ((yaml_get(root, "home") && yaml_text(root, "home", &home) < 0) ||
	    read_runs(&p->runs, yaml_get(root, "runs")) < 0 ||
	    loading_read(&p->loading, yaml_get(root, "loading")) < 0)
		return -1;
	p->home = home ? path_expand(NULL, home) : NULL;
	/* With no `order`, a project's roots load before the user's. */
	if (!p->loading.roots.n) {
		EACH (path, p->project_roots)
			loading_add_root(&p->loading, *path);
		EACH (path, p->roots)
			loading_add_root(&p->loading, *path);
	}
	if (!transcripts)
		return 0;
	if (transcripts->type != YAML_LIST)
		return add_kind(p, transcripts);
	EACH (map, transcripts->items)
		if (add_kind(p, map) < 0)
			return -1;
	return 0;
}

int profiles_load(struct profiles *all, const char *user_dir)
{
	*all = (struct profiles){ 0 };
	return rules_load(user_dir, "harnesses/*.yaml", add_profile, all);
}

void profiles_release(struct profiles *all)
{
	EACH (p, *all)
		profile_release(p);
	free(all->v);
	strings_release(&all->calls);
	strings_release(&all->programs);
	*all = (struct profiles){ 0 };
}

const struct transcript_kind *profile_transcript(const struct profile *p,
						 const char *path)
{
	EACH (kind, p->transcripts)
		if (fnmatch(kind->files, path_base(path), 0) == 0)
			return kind;
	return p->transcripts.v;
}
