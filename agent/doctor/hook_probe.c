#include "agent/doctor/hook_probe.h"

#include <strings.h>
#include <unistd.h>

#include "agent/setup/plugin.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"

static void add_file(struct hook_probe *p, const char *path, json_object *root)
{
	PUSH(p->files,
	     (struct settings_file){ .path = xstrdup(path), .root = root });
}

static void read_file(struct hook_probe *p, const char *path)
{
	add_file(p, path, harness_config_read(&p->harness, path));
}

void hook_probe_read(struct hook_probe *p, const struct profile *profile)
{
	const struct hook_config *config = p->config;
	struct strings policies = { 0 };
	char *cwd = getcwd(NULL, 0);

	project_init(&p->project, cwd ? cwd : "/", FOR_SESSION, &p->documents);
	if (profile && !config->separate)
		harness_config_init(&p->harness, &p->project, profile);
	p->harness.documents = &p->documents;
	if (!config->plugin)
		read_file(p, config->file);
	EACH (file, p->harness.files)
		add_file(p, file->path, json_object_get(file->root));
	EACH (pattern, config->settings) {
		struct strings paths = { 0 };

		project_paths(&p->project, *pattern, SEARCH_REPOSITORY, &paths);
		for (size_t i = paths.n; i > 0; i--)
			read_file(p, paths.v[i - 1]);
		strings_release(&paths);
	}
	EACH (pattern, config->policies) {
		char *path = path_expand(NULL, *pattern);

		if (path)
			path_glob_last(path, &policies);
		free(path);
	}
	p->policy = p->files.n;
	EACH (path, policies)
		read_file(p, *path);
	strings_release(&policies);
	free(cwd);
}

void hook_probe_release(struct hook_probe *p)
{
	EACH (file, p->files) {
		free(file->path);
		json_object_put(file->root);
	}
	free(p->files.v);
	harness_config_release(&p->harness);
	project_release(&p->project);
	documents_release(&p->documents);
	hook_entries_release(&p->entries);
}

/* "PreToolUse" becomes "pre_tool_use". The caller frees it. */
static char *snake_case(const char *name)
{
	struct buf out = { 0 };

	for (const char *c = name; *c; c++) {
		if (is_upper(*c) && c > name)
			buf_addc(&out, '_');
		buf_addc(&out, (char)(is_upper(*c) ? *c | 32 : *c));
	}
	return buf_detach(&out);
}

/* Fills in "{file}:EVENT:{place}". A literal event is that of the notice. */
static char *hook_name(const struct hook_entry *e, struct span part,
		       const char *file)
{
	struct span given = span_between(part, ":", ":");
	char *event = e->trigger->gate || span_is(given, "{event}")
			      ? snake_case(e->trigger->event)
			      : span_dup(given);
	char *name = xformat("%s:%s:%zu:%zu", file, event, e->group, e->index);

	free(event);
	return name;
}

/* The key is split before a hook's name goes in, since a path has dots. */
static json_object *setting_at(json_object *o, const char *key,
			       const struct hook_entry *e, const char *file)
{
	struct span rest = span_of(key), part;

	while (o && span_cut(&rest, '.', &part)) {
		char *name = e->trigger && span_starts(part, "{file}:") &&
					     span_ends(part, ":{place}")
				     ? hook_name(e, part, file)
				     : span_dup(part);

		o = json_object_object_get(o, name);
		free(name);
	}
	return o;
}

/* The value in the last file, from `first` on, that has the key; or NULL. */
static json_object *setting_value(const struct hook_probe *p, size_t first,
				  const struct hook_entry *e, const char *key,
				  const char **file)
{
	char *real = path_real_dir(p->config->file);
	json_object *value = NULL;

	for (size_t i = p->files.n; i > first && !value; i--) {
		json_object *root = p->files.v[i - 1].root;

		value = setting_at(root, key, e, p->config->file);
		value = value ? value : setting_at(root, key, e, real);
		*file = p->files.v[i - 1].path;
	}
	free(real);
	return value;
}

static bool has_value(json_object *value, const char *text)
{
	JSON_EACH (item, value)
		if (json_is(item.v, "", text))
			return true;
	return str_eq(json_object_get_string(value), text);
}

const char *hook_switched_off(const struct hook_probe *p,
			      const struct hook_entry *e,
			      const struct hook_switch *s, bool policy)
{
	const char *off = str_eq(s->off, "{command}") ? e->command : s->off;
	const char *file = NULL;
	json_object *value =
		setting_value(p, policy ? p->policy : 0, e, s->key, &file);

	return has_value(value, off) ? file : NULL;
}

bool hook_plugin_is_enabled(const struct hook_probe *p)
{
	const struct plugin_settings *s = &p->config->enable;
	const struct hook_entry *e = p->entries.v;
	const char *file;
	json_object *allowed =
		s->allowed ? setting_value(p, 0, e, s->allowed, &file) : NULL;
	bool enabled =
		!json_count(allowed) || has_value(allowed, plugin_name(s));

	EACH (flag, s->flags) {
		char *key = xformat("%s.%s", s->entry, *flag);

		enabled &= setting_value(p, 0, e, key, &file) != NULL;
		free(key);
	}
	return enabled;
}

bool variable_is_true(const char *name)
{
	return name && span_in_any_case(span_trim(span_of(getenv(name))),
					"1 true yes on");
}

/*
 * Hashes the event, the hook and its matcher as JSON with sorted keys. An event
 * that takes no matcher has none there. The caller frees the result.
 */
static char *hash_of(const struct hook_entry *e, json_object *hashed)
{
	json_object *identity = json_object_new_object(), *hook;
	char *event = snake_case(e->trigger->event), *hash;
	struct digest digest;

	json_set_str(identity, "event_name", event);
	hook = json_add_object(json_set_array(identity, "hooks"));
	JSON_FIELDS (it, hashed) {
		json_object *value = json_get(e->members, it.key);

		if (value || it.val)
			json_set(hook, it.key,
				 json_object_get(value ? value : it.val));
	}
	if (e->matcher && (!e->trigger->gate || e->trigger->matcher))
		json_set_str(identity, "matcher", e->matcher);
	digest = digest_of(json_dump(identity));
	hash = xformat("sha256:%s", digest_hex(&digest).s);
	json_object_put(identity);
	free(event);
	return hash;
}

/* Does the harness's file of approvals name this hook? */
static bool is_approved(struct hook_probe *p, const struct hook_entry *e)
{
	const struct hook_trust *trust = &p->config->trust;
	struct buf text = { 0 };
	json_object *root;
	bool approved = false;

	if (!trust->list || !e->trigger) {
		approved = file_read(trust->file, &text, MIB) == 0 &&
			   span_has(buf_span(&text), HOOK_NAME);
		buf_release(&text);
		return approved;
	}
	root = documents_read(&p->documents, trust->file).root;
	JSON_EACH (item, json_get(root, trust->list))
		approved |= json_is(item.v, "event", e->trigger->event) &&
			    span_eq(json_text(item.v, "command"),
				    span_trim(span_of(e->command)));
	json_object_put(root);
	return approved;
}

enum hook_standing hook_standing(struct hook_probe *p,
				 const struct hook_entry *e)
{
	const struct hook_trust *trust = &p->config->trust;
	const char *file, *value = NULL;
	bool same;
	char *hash;

	if ((!trust->key && !trust->file) ||
	    variable_is_true(trust->variable) ||
	    (trust->file && is_approved(p, e)))
		return HOOK_TRUSTED;
	if (trust->key)
		value = json_object_get_string(
			setting_value(p, 0, e, trust->key, &file));
	if (!value || !*value ||
	    span_in_any_case(span_trim(span_of(value)), "0 false no off"))
		return HOOK_UNTRUSTED;
	if (!trust->hashed || !e->trigger)
		return HOOK_TRUSTED;
	hash = hash_of(e, trust->hashed);
	same = str_eq(hash, value);
	free(hash);
	return same ? HOOK_TRUSTED : HOOK_CHANGED;
}
