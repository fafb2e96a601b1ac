#include "scanner/harness/plugin_rules.h"

static int read_folder(void *out, const struct yaml *node)
{
	struct plugin_rules *rules = out;
	struct plugin_folder *folder;

	PUSH(rules->folders, (struct plugin_folder){ 0 });
	folder = &rules->folders.v[rules->folders.n - 1];
	str_set(&folder->path, node->text);
	if (!node->text &&
	    (yaml_check_keys(node, "path setting market by_default") ||
	     yaml_copy(node, "path", &folder->path) ||
	     yaml_copy(node, "setting", &folder->setting) ||
	     yaml_copy(node, "market", &folder->market) ||
	     yaml_flag(node, "by_default", &folder->by_default)))
		return -1;
	if (!folder->path == !folder->setting)
		return yaml_fault(node, "a folder needs 'path' or 'setting'");
	return 0;
}

static int read_part(void *out, const struct yaml *map)
{
	struct plugin_parts *parts = out;
	struct plugin_part *part;

	PUSH(*parts, (struct plugin_part){ .kind = KIND_SKILL });
	part = &parts->v[parts->n - 1];
	if (yaml_check_keys(map, "kind path key files usual depth single top "
				 "loose offered") ||
	    yaml_choice(map, "kind", KIND_NAMES, &part->kind) ||
	    yaml_copy(map, "path", &part->path) ||
	    yaml_copy(map, "key", &part->key) ||
	    yaml_copy(map, "files", &part->files) ||
	    yaml_choice(map, "usual", "always undeclared fallback",
			&part->usual) ||
	    yaml_number(map, "depth", 1, INT32_MAX, &part->depth) ||
	    yaml_flag(map, "single", &part->single) ||
	    yaml_flag(map, "top", &part->top) ||
	    yaml_flag(map, "loose", &part->loose) ||
	    yaml_flag(map, "offered", &part->offered))
		return -1;
	if (!part->path && !part->key)
		return yaml_fault(map, "a part needs 'path' or 'key'");
	return 0;
}

static int read_type(void *out, const struct yaml *node)
{
	static const char *const names[FIELD_TYPES] = {
		"nothing", "flag",     "text", "list", "map",
		"paths",   "markdown", "json", "maps", "sources"
	};
	unsigned *types = out;

	for (unsigned type = 0; type < FIELD_TYPES; type++)
		if (str_eq(node->text, names[type])) {
			*types |= 1U << type;
			return 0;
		}
	return yaml_fault(node, "there is no type '%s'",
			  node->text ? node->text : "");
}

/* Reads `types`, or else `invalid`. */
static int read_fields(struct manifest_fields *fields, const struct yaml *map,
		       bool types)
{
	if (!map)
		return 0;
	if (map->type != YAML_MAP)
		return yaml_fault(map, "'%s' must be a map", map->key);
	EACH (pair, map->items) {
		struct manifest_field *field;

		if (!pair->key)
			return yaml_fault(pair, "a key must be plain text");
		PUSH(*fields,
		     (struct manifest_field){ .key = xstrdup(pair->key) });
		field = &fields->v[fields->n - 1];
		if (types ? yaml_each(pair, read_type, &field->types)
			  : yaml_strings(pair, &field->invalid))
			return -1;
	}
	return 0;
}

static int read_manifest(void *out, const struct yaml *map)
{
	struct plugin_rules *rules = out;
	struct manifest_form *form;

	PUSH(rules->manifests, (struct manifest_form){ 0 });
	form = &rules->manifests.v[rules->manifests.n - 1];
	if (yaml_check_keys(map, "file when is name required invalid types "
				 "syntax contained parts") ||
	    yaml_flag(map, "contained", &form->contained) ||
	    yaml_choice(map, "syntax", "strict no-bom lax", &form->syntax) ||
	    yaml_list(map, "file", &form->files) ||
	    yaml_copy(map, "when", &form->when) ||
	    yaml_list(map, "is", &form->is) ||
	    yaml_copy(map, "name", &form->name) ||
	    yaml_list(map, "required", &form->required) ||
	    read_fields(&form->fields, yaml_get(map, "invalid"), false) ||
	    read_fields(&form->fields, yaml_get(map, "types"), true) ||
	    yaml_each(yaml_get(map, "parts"), read_part, &form->parts))
		return -1;
	return form->files.n ? 0 : yaml_fault(map, "a manifest needs 'file'");
}

static int read_markets(struct market_rules *m, const struct yaml *map)
{
	return map && (yaml_check_keys(map, "known declared cache file "
					    "required types contained") ||
		       read_fields(&m->fields, yaml_get(map, "types"), true) ||
		       yaml_copy(map, "known", &m->known) ||
		       yaml_copy(map, "declared", &m->declared) ||
		       yaml_copy(map, "cache", &m->cache) ||
		       yaml_list(map, "file", &m->files) ||
		       yaml_list(map, "required", &m->required) ||
		       yaml_flag(map, "contained", &m->contained));
}

static int read_packages(struct package_rules *p, const struct yaml *map)
{
	return map && (yaml_check_keys(map, "key global") ||
		       yaml_copy(map, "key", &p->key) ||
		       yaml_list(map, "global", &p->global));
}

int plugin_rules_read(struct plugin_rules *rules, const struct yaml *map)
{
	if (!map)
		return 0;
	if (yaml_check_keys(map, "folders index link markets packages semver "
				 "preferred manifests needs_manifest enabled "
				 "switches dependencies disable parts paths "
				 "prefix bare inherit plain_names unlisted "
				 "listed_by trusted_in") ||
	    yaml_copy(map, "trusted_in", &rules->trusted_in) ||
	    yaml_each(yaml_get(map, "folders"), read_folder, rules) ||
	    yaml_copy(map, "index", &rules->index) ||
	    yaml_copy(map, "link", &rules->link) ||
	    read_markets(&rules->markets, yaml_get(map, "markets")) ||
	    read_packages(&rules->packages, yaml_get(map, "packages")) ||
	    yaml_flag(map, "semver", &rules->semver) ||
	    yaml_copy(map, "preferred", &rules->preferred) ||
	    yaml_each(yaml_get(map, "manifests"), read_manifest, rules) ||
	    yaml_flag(map, "needs_manifest", &rules->needs_manifest) ||
	    yaml_copy(map, "enabled", &rules->enabled) ||
	    yaml_copy(map, "switches", &rules->switches) ||
	    yaml_copy(map, "dependencies", &rules->dependencies) ||
	    disable_rules_read(&rules->off, yaml_get(map, "disable")) ||
	    yaml_each(yaml_get(map, "parts"), read_part, &rules->parts) ||
	    yaml_choice(map, "paths", "inside plain glob", &rules->paths) ||
	    yaml_flag(map, "prefix", &rules->prefix) ||
	    yaml_flag(map, "bare", &rules->bare) ||
	    yaml_flag(map, "inherit", &rules->inherit) ||
	    yaml_flag(map, "plain_names", &rules->plain_names) ||
	    yaml_flag(map, "unlisted", &rules->unlisted) ||
	    yaml_list(map, "listed_by", &rules->listed_by))
		return -1;
	if (!rules->parts.n)
		PUSH(rules->parts,
		     (struct plugin_part){ .kind = KIND_SKILL,
					   .path = xstrdup("skills") });
	return 0;
}

static void parts_release(struct plugin_parts *parts)
{
	EACH (part, *parts) {
		free(part->path);
		free(part->key);
		free(part->files);
	}
	free(parts->v);
}

static void fields_release(struct manifest_fields *fields)
{
	EACH (field, *fields) {
		free(field->key);
		strings_release(&field->invalid);
	}
	free(fields->v);
}

static void manifest_form_release(struct manifest_form *form)
{
	strings_release(&form->files);
	free(form->when);
	strings_release(&form->is);
	free(form->name);
	strings_release(&form->required);
	fields_release(&form->fields);
	parts_release(&form->parts);
}

void plugin_rules_release(struct plugin_rules *rules)
{
	char *texts[] = { rules->index,		rules->link,
			  rules->markets.known, rules->markets.declared,
			  rules->markets.cache, rules->packages.key,
			  rules->preferred,	rules->enabled,
			  rules->switches,	rules->dependencies,
			  rules->trusted_in };

	for (size_t i = 0; i < LEN(texts); i++)
		free(texts[i]);
	EACH (folder, rules->folders) {
		free(folder->path);
		free(folder->setting);
		free(folder->market);
	}
	free(rules->folders.v);
	EACH (form, rules->manifests)
		manifest_form_release(form);
	free(rules->manifests.v);
	strings_release(&rules->markets.files);
	strings_release(&rules->markets.required);
	fields_release(&rules->markets.fields);
	strings_release(&rules->packages.global);
	strings_release(&rules->listed_by);
	disable_rules_release(&rules->off);
	parts_release(&rules->parts);
}
