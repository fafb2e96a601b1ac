#include "scanner/load/plugin.h"

#include "scanner/base/file.h"
#include "scanner/base/path.h"

#define PLUGIN_PATHS_MAX 10000

/* Over all plugins, since any number of them can share one large manifest. */
#define MANIFEST_VALUES_MAX 1000000

char *plugin_id(const struct plugin *p)
{
	return p->market ? xformat("%s@%s", p->name, p->market)
			 : xstrdup(p->name);
}

void plugin_turn_off(struct plugin *p, const char *fmt, ...)
{
	struct buf reason = { 0 };
	va_list ap;

	if (p->off)
		return;
	va_start(ap, fmt);
	buf_vaddf(&reason, fmt, ap);
	va_end(ap);
	p->off = buf_detach(&reason);
}

/*
 * The file is {"projects": {TOP: {"hasTrustDialogAccepted": true}}}. It changes
 * all the time, so it is no input. Without it, there is nothing to judge by.
 */
bool plugin_trusts(const struct harness_config *h,
		   const struct project *project)
{
	const char *pattern = h->profile->loading.plugins.trusted_in;
	size_t top = project->top < project->dirs.n ? project->top : 0;
	const char *dirs[] = { project->dirs.v[top], project->main };
	json_object *root, *projects;
	bool trusted;
	char *path;

	if (!pattern || project->scope != FOR_SESSION ||
	    !(path = path_expand(NULL, pattern)))
		return true;
	root = documents_read(h->documents, path).root;
	projects = json_get(root, "projects");
	trusted = !projects;
	for (size_t i = 0; i < LEN(dirs) && dirs[i]; i++)
		trusted |= json_true(json_member(projects, dirs[i]),
				     "hasTrustDialogAccepted");
	json_object_put(root);
	free(path);
	return trusted;
}

bool plugin_limit_reached(struct harness_config *h, size_t more)
{
	char *error;

	if (h->plugins.n + h->inputs.n + h->roots.n + h->patterns.n + more >=
	    PLUGIN_PATHS_MAX)
		error = xformat("%s's plugins: they name more than %d paths",
				h->profile->name, PLUGIN_PATHS_MAX);
	else if (h->manifest_values > MANIFEST_VALUES_MAX)
		error = xformat("%s's plugins: their manifests have more than "
				"%d values",
				h->profile->name, MANIFEST_VALUES_MAX);
	else
		return false;
	strings_add_once(&h->errors, error);
	free(error);
	return true;
}

static mode_t type_of(const char *path)
{
	struct stat st;

	return file_stat(path, &st) == 0 ? st.st_mode & S_IFMT : 0;
}

mode_t plugin_probe(struct harness_config *h, const char *path)
{
	harness_config_depend(h, path);
	return type_of(path);
}

static bool is_path(json_object *value, const char *suffix)
{
	struct span text = json_text(value, "");

	return (span_starts(text, "./") || span_is(text, ".")) &&
	       span_ends(text, suffix);
}

static bool are_paths(json_object *value, const char *suffix)
{
	JSON_EACH (item, value)
		if (!is_path(item.v, suffix))
			return false;
	return json_object_is_type(value, json_type_array) ||
	       is_path(value, suffix);
}

static bool are_maps(json_object *value)
{
	JSON_EACH (item, value)
		if (!json_is_map(item.v) && !is_path(item.v, ""))
			return false;
	return json_object_is_type(value, json_type_array);
}

static bool are_sources(json_object *value)
{
	JSON_FIELDS (it, value) {
		json_object *source = json_get(it.val, "source");

		if (!json_is_map(it.val) || (source && !is_path(source, "")))
			return false;
	}
	return json_is_map(value);
}

static bool has_type(json_object *value, enum field_type type)
{
	static const json_type types[] = { [FIELD_NULL] = json_type_null,
					   [FIELD_FLAG] = json_type_boolean,
					   [FIELD_TEXT] = json_type_string,
					   [FIELD_LIST] = json_type_array,
					   [FIELD_MAP] = json_type_object };

	if (type < LEN(types))
		return json_object_is_type(value, types[type]);
	if (type == FIELD_MAPS)
		return are_maps(value);
	if (type == FIELD_SOURCES)
		return are_sources(value);
	return are_paths(value, type == FIELD_MARKDOWN ? ".md"
				: type == FIELD_JSON   ? ".json"
						       : "");
}

const char *plugin_wrong_field(const struct manifest_fields *fields,
			       json_object *o)
{
	EACH (field, *fields) {
		json_object *value;
		bool fits = !json_object_object_get_ex(o, field->key, &value) ||
			    !field->types;
		const char *text = json_str(value, "");

		for (unsigned type = 0; !fits && type < FIELD_TYPES; type++)
			fits = field->types >> type & 1 &&
			       has_type(value, type);
		if (!fits || (text && strings_match(&field->invalid, text)))
			return field->key;
	}
	return NULL;
}

static bool has_form(const struct manifest_form *form, json_object *manifest)
{
	const char *text;

	if (!form->when)
		return true;
	text = json_str(manifest, form->when);
	return form->is.n ? text && strings_match(&form->is, text)
			  : json_get(manifest, form->when) != NULL;
}

static void check_manifest(struct plugin *p, const char *file,
			   const struct document *d)
{
	const struct manifest_form *form = p->form;
	const char *name = form->name ? json_str(d->root, form->name) : NULL;
	const char *wrong = plugin_wrong_field(&form->fields, d->root);

	if (!d->root)
		plugin_turn_off(p, "cannot read its %s: %s", file, d->problem);
	if (form->syntax != SYNTAX_LAX && d->lax)
		plugin_turn_off(p, "its %s is not strict JSON", file);
	if (form->syntax == SYNTAX_NO_BOM && d->bom)
		plugin_turn_off(p, "its %s has a byte order mark", file);
	EACH (key, form->required)
		if (!json_get(d->root, *key) || json_is(d->root, *key, ""))
			plugin_turn_off(p, "its %s has no '%s'", file, *key);
	if (wrong)
		plugin_turn_off(p, "'%s' in its %s is not valid", wrong, file);
	if (name && span_trim(span_of(name)).n)
		p->prefix = xstrdup(name);
}

static size_t count_values(json_object *o)
{
	size_t n = 1;

	JSON_EACH (item, o)
		n += count_values(item.v);
	JSON_FIELDS (it, o)
		n += count_values(it.val);
	return n;
}

/* The first file that exists and has its form is the manifest. */
static void read_manifest(struct harness_config *h, struct plugin *p,
			  const struct manifest_form *form, const char *file)
{
	char *path = path_join(p->folder, file);
	struct document d;

	if (S_ISREG(type_of(path))) {
		d = documents_read(h->documents, path);
		h->manifest_values += count_values(d.root);
		if (has_form(form, d.root)) {
			p->form = form;
			p->manifest = json_object_get(d.root);
			check_manifest(p, file, &d);
		}
		json_object_put(d.root);
	}
	free(path);
}

/*
 * Any manifest may come, go or take another's place. A folder that is only a
 * skill is recorded whole, so there a manifest that comes later adds nothing.
 */
static void depend_on_manifests(struct harness_config *h,
				const struct plugin *p, bool named)
{
	char *skill = path_join(p->folder, SKILL_FILE);
	bool is_skill = !p->form && !named && type_of(skill);

	EACH (form, h->profile->loading.plugins.manifests)
		for (size_t i = 0; !is_skill && i < form->files.n; i++) {
			char *path = path_join(p->folder, form->files.v[i]);

			harness_config_depend(h, path);
			free(path);
		}
	free(skill);
}

struct plugin *plugin_new(struct harness_config *h, const char *folder,
			  const char *name, const char *market)
{
	const struct plugin_rules *rules = &h->profile->loading.plugins;
	struct plugin *p = xcalloc(1, sizeof(*p));

	p->folder = xstrdup(folder);
	EACH (form, rules->manifests)
		EACH (file, form->files)
			if (!p->form)
				read_manifest(h, p, form, *file);
	depend_on_manifests(h, p, name);
	if (!p->form && rules->needs_manifest)
		plugin_turn_off(p, "it has no manifest");
	if (p->form && p->form->contained)
		p->bound = path_real(folder);
	if (!p->prefix)
		p->prefix =
			xstrdup(name && (p->off || !p->form || !p->form->name)
					? name
					: path_base(folder));
	p->name = xstrdup(name ? name : p->prefix);
	str_set(&p->market, market);
	return p;
}

void plugin_free(struct plugin *p)
{
	free(p->name);
	free(p->market);
	free(p->prefix);
	free(p->folder);
	free(p->bound);
	free(p->off);
	json_object_put(p->manifest);
	json_object_put(p->entry);
	json_object_put(p->filters);
	free(p);
}
