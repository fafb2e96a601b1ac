#include "scanner/load/settings_include.h"

#include "scanner/base/file.h"
#include "scanner/base/path.h"

#define INCLUDE_DEPTH_MAX 10
#define INCLUDE_FILES_MAX 100

struct inclusion {
	struct harness_config *h;
	const char *key;
	int depth, files;
	bool stopped;
};

/* Maps are merged, lists are joined, and any other value replaces. */
static void merge_member(json_object *to, const char *key, json_object *value)
{
	json_object *old = json_object_object_get(to, key);

	if (json_is_map(old) && json_is_map(value)) {
		JSON_FIELDS (it, value)
			merge_member(old, it.key, it.val);
	} else if (json_count(old) && json_count(value)) {
		JSON_EACH (item, value)
			json_add(old, json_object_get(item.v));
	} else {
		json_set(to, key, json_object_get(value));
	}
}

static json_object *read_expanded(struct inclusion *in, const char *path);

static void include(struct inclusion *in, json_object *to, const char *name,
		    const char *from)
{
	char *dir = xstrdup(from), *path;
	const char *problem = NULL;
	json_object *part = NULL;
	struct stat st;

	path_up(dir);
	path = name && !in->stopped ? path_absolute(dir, name) : NULL;
	if (path) {
		harness_config_depend(in->h, path);
		in->stopped = in->depth > INCLUDE_DEPTH_MAX ||
			      ++in->files > INCLUDE_FILES_MAX;
		if (in->stopped)
			problem = "it is one include too many, or in a loop";
		else if (file_stat(path, &st) < 0)
			problem = "it is included, and cannot be found";
		else
			part = read_expanded(in, path);
	}
	if (problem)
		PUSH(in->h->errors, xformat("%s: %s", path, problem));
	JSON_FIELDS (it, part)
		merge_member(to, it.key, it.val);
	json_object_put(part);
	free(path);
	free(dir);
}

/* Copies each map and list, since the documents are shared. */
static json_object *expand(struct inclusion *in, json_object *o,
			   const char *file)
{
	json_object *copy, *names;

	if (json_object_is_type(o, json_type_array)) {
		copy = json_object_new_array();
		JSON_EACH (item, o)
			json_add(copy, expand(in, item.v, file));
		return copy;
	}
	if (!json_is_map(o))
		return json_object_get(o);
	copy = json_object_new_object();
	names = json_object_object_get(o, in->key);
	if (json_str(names, ""))
		include(in, copy, json_str(names, ""), file);
	JSON_EACH (name, names)
		include(in, copy, json_str(name.v, ""), file);
	JSON_FIELDS (it, o) {
		json_object *value = expand(in, it.val, file);

		if (!str_eq(it.key, in->key))
			merge_member(copy, it.key, value);
		json_object_put(value);
	}
	return copy;
}

static json_object *read_expanded(struct inclusion *in, const char *path)
{
	json_object *root = harness_config_read_json5(in->h, path), *copy;

	in->depth++;
	copy = expand(in, root, path);
	in->depth--;
	json_object_put(root);
	return copy;
}

json_object *settings_include_read(struct harness_config *h, const char *path,
				   const char *key)
{
	struct inclusion in = { .h = h, .key = key };

	return read_expanded(&in, path);
}
