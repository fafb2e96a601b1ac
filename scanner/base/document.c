#include "scanner/base/document.h"

#include <errno.h>

#include "scanner/base/file.h"
#include "scanner/base/utf8.h"
#include "scanner/base/yaml.h"

#define DOCUMENT_MAX (4 * MIB)

static json_object *from_yaml(struct document *d, const struct yaml *node,
			      const char *watched)
{
	struct span text = { node->text, node->length };
	json_object *o;
	int64_t number;

	if (node->type == YAML_NULL || node->type == YAML_ALIAS)
		return NULL;
	if (node->plain && span_in(text, "true True TRUE false False FALSE"))
		return json_object_new_boolean(is_one_of(text.p[0], "tT"));
	if (node->plain && span_number(text, &number))
		return json_object_new_int64(number);
	if (node->type == YAML_TEXT)
		return json_string(text);
	if (node->type == YAML_LIST) {
		o = json_object_new_array();
		EACH (item, node->items)
			json_add(o, from_yaml(d, item, NULL));
		return o;
	}
	o = json_object_new_object();
	EACH (item, node->items) {
		/* A template's {{name}} is a map whose key is a map. */
		json_object *key =
			item->key ? NULL
				  : from_yaml(d, item->complex_key, NULL);
		const char *name = key	       ? json_object_get_string(key)
				   : item->key ? item->key
					       : "";

		if (json_object_object_get_ex(o, name, NULL)) {
			d->repeats_key = true;
			d->repeats_watched |= str_in(name, watched);
		}
		json_set(o, name, from_yaml(d, item, NULL));
		json_object_put(key);
	}
	return o;
}

struct document document_yaml(struct span text, const char *watched)
{
	const struct yaml *root = NULL;
	struct yaml_syntax_error e;
	struct document d = { 0 };
	struct yaml documents;

	yaml_read(&documents, text, &e);
	EACH (each, documents.items)
		if (!root && each->type != YAML_NULL &&
		    each->type != YAML_ALIAS)
			root = each;
	if (e.problem)
		d = (struct document){ .problem = e.problem,
				       .line = e.context_line };
	else if (root && root->type != YAML_MAP)
		d.problem = "it is not a map of keys to values";
	else
		d.root = root ? from_yaml(&d, root, watched)
			      : json_object_new_object();
	yaml_release(&documents);
	return d;
}

struct document document_json(struct span text)
{
	struct document d = { 0 };
	struct span line;

	/* json-c takes comments everywhere but before the object. */
	for (text = span_trim(text); span_starts(text, "//");
	     text = span_trim(text))
		span_line(&text, &line);
	d.root = text.n ? json_parse(text, &d.problem)
			: json_object_new_object();
	return d;
}

struct document document_read(const char *path)
{
	struct buf bytes = { 0 };
	struct span name = span_of(path);
	struct document d = { 0 };

	if (file_read(path, &bytes, DOCUMENT_MAX) < 0 && errno != ENOENT &&
	    errno != ENOTDIR)
		d.problem = strerror(errno);
	else if (utf16_bom_encoding(buf_span(&bytes)))
		d.problem = "it is UTF-16, not UTF-8";
	else if (span_ends(name, ".toml"))
		d = document_toml(utf8_skip_bom(buf_span(&bytes)));
	else if (span_ends(name, ".yaml") || span_ends(name, ".yml"))
		d = document_yaml(utf8_skip_bom(buf_span(&bytes)), NULL);
	else
		d = document_json(utf8_skip_bom(buf_span(&bytes)));
	buf_release(&bytes);
	return d;
}

struct document documents_read(struct documents *all, const char *path)
{
	struct document *d = table_get(&all->by_path, span_of(path));

	if (!d) {
		d = xcalloc(1, sizeof(*d));
		*d = document_read(path);
		table_put(&all->by_path, span_of(path), d);
	}
	json_object_get(d->root);
	return *d;
}

static void document_free(void *value)
{
	struct document *d = value;

	json_object_put(d->root);
	free(d);
}

void documents_release(struct documents *all)
{
	table_release(&all->by_path, document_free);
}
