#include "scanner/load/needs.h"

#include "scanner/base/file.h"
#include "scanner/base/path.h"

#define NEEDS_MAX 64

static bool has_program(const struct strings *also_in, const char *name)
{
	struct strings dirs = { 0 };
	bool found = false;

	path_split_list(getenv("PATH"), &dirs);
	EACH (pattern, *also_in) {
		char *path = path_expand(NULL, *pattern);

		if (path)
			path_glob_any(path, &dirs);
		free(path);
	}
	for (size_t i = 0; i < dirs.n && !found; i++) {
		char *path = path_join(dirs.v[i], name);
		struct stat st;

		found = file_stat(path, &st) == 0 && st.st_mode & 0111;
		free(path);
	}
	strings_release(&dirs);
	return found;
}

static bool is_truthy(json_object *value)
{
	return json_object_get_boolean(value) ||
	       json_object_is_type(value, json_type_object) ||
	       json_object_is_type(value, json_type_array);
}

/* The value in the last settings file that has the key, or NULL. */
static json_object *setting(const struct harness_config *h, const char *key)
{
	json_object *value = NULL;

	for (size_t i = h->files.n; i > 0 && !value; i--)
		value = json_get(h->files.v[i - 1].root, key);
	return value;
}

/* Looks for NAME=VALUE in a file beside the settings. No value is kept. */
static bool file_assigns(const struct harness_config *h, const char *file,
			 const char *name)
{
	char *dir = xstrdup(h->files.n ? h->files.v[0].path : "/"), *path;
	struct buf text = { 0 };
	struct span rest, line, key;
	bool found = false;

	path_up(dir);
	path = path_absolute(dir, file);
	file_read(path, &text, MIB);
	for (rest = buf_span(&text); !found && span_line(&rest, &line);) {
		line = span_trim(line);
		line = span_skip(line, span_starts(line, "export ") ? 7 : 0);
		found = span_cut(&line, '=', &key) &&
			span_is(span_trim(key), name) && line.n;
	}
	buf_release(&text);
	free(path);
	free(dir);
	return found;
}

static bool map_assigns(const struct harness_config *h, const char *pattern,
			const char *skill, const char *name)
{
	struct span text = span_of(pattern);
	size_t at = span_find(text, "{name}");
	char *key = xformat("%.*s%s%s.%s", (int)at, pattern,
			    at < text.n ? skill : "",
			    span_skip(text, at + strlen("{name}")).p, name);
	bool found = is_truthy(setting(h, key));

	free(key);
	return found;
}

static bool has_variable(const struct harness_config *h,
			 const struct strings *also_in, const char *skill,
			 const char *name)
{
	bool found = span_of(getenv(name)).n;

	EACH (place, *also_in)
		found = found ||
			(span_starts(span_of(*place), "./")
				 ? file_assigns(h, *place, name)
				 : map_assigns(h, *place, skill, name));
	return found;
}

static bool is_met(const struct harness_config *h,
		   const struct disable_rule *rule, const char *skill,
		   const char *name)
{
	if (h->repository)
		return true;
	if (rule->needs == NEEDS_VARIABLES)
		return has_variable(h, &rule->also_in, skill, name);
	if (rule->needs != NEEDS_SETTINGS)
		return has_program(&rule->also_in, name);
	return setting(h, name) ? is_truthy(setting(h, name))
				: strings_has(&rule->also_in, name);
}

static void add_name(struct strings *names, struct span text)
{
	if (span_trim(text).n && names->n < NEEDS_MAX)
		PUSH(*names, span_dup(span_trim(text)));
}

char *needs_unmet(const struct harness_config *h,
		  const struct disable_rule *rule, json_object *wanted,
		  const char *skill)
{
	struct span rest = json_text(wanted, ""), part;
	struct strings names = { 0 };
	char *missing = NULL;
	bool any = false;

	while (span_cut(&rest, ',', &part))
		add_name(&names, part);
	JSON_EACH (item, wanted)
		add_name(&names, json_text(item.v, ""));
	EACH (name, names)
		if (is_met(h, rule, skill, *name))
			any = true;
		else if (!missing)
			missing = xstrdup(*name);
	if (any && rule->needs == NEEDS_ANY_PROGRAM)
		str_set(&missing, NULL);
	strings_release(&names);
	return missing;
}
