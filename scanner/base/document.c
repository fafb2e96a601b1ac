#include "scanner/base/document.h"

#include <errno.h>

#include "scanner/base/file.h"
#include "scanner/base/utf8.h"
#include "scanner/base/yaml.h"

#define DOCUMENT_MAX (4 * MIB)

/* What all the aliases of a document may stand for, in values and bytes. */
#define ALIASED_MAX (MIB / 4)

/* A value that has an anchor. Its aliases share it. */
struct anchored {
	json_object *value;
	size_t size; /* in values and bytes, with aliases written out */
	int height;
};

struct conversion {
	struct document document;
	struct table anchors;
	size_t size, aliased;
	int depth, deepest;
};

static void anchored_free(void *value)
{
	struct anchored *a = value;

	if (a)
		json_object_put(a->value);
	free(a);
}

static json_object *from_alias(struct conversion *c, const struct yaml *node)
{
	const struct anchored *a =
		table_get(&c->anchors, span_of(node->anchor));
	struct document *d = &c->document;

	if (d->problem)
		return NULL;
	if (!a)
		d->problem = "an alias has no anchor before it";
	else if ((c->aliased += a->size) > ALIASED_MAX ||
		 c->depth + a->height > YAML_DEPTH_MAX)
		d->problem = "its aliases stand for too much";
	if (!a || d->problem) {
		d->line = node->line;
		return NULL;
	}
	c->size += a->size;
	c->deepest = MAX(c->deepest, c->depth + a->height);
	return json_object_get(a->value);
}

/* For "<<": adds the members that `to` lacks, from a map or a list of maps. */
static void merge(json_object *to, json_object *from)
{
	JSON_EACH (item, from)
		merge(to, item.v);
	JSON_FIELDS (it, from)
		if (!json_object_object_get_ex(to, it.key, NULL))
			json_set(to, it.key, json_object_get(it.val));
}

static json_object *from_yaml(struct conversion *c, const struct yaml *node,
			      const char *watched);

static json_object *from_map(struct conversion *c, const struct yaml *node,
			     const char *watched)
{
	json_object *o = json_object_new_object();
	json_object *merged = json_object_new_array();

	EACH (item, node->items) {
		/* A template's {{name}} is a map whose key is a map. */
		json_object *key =
			item->key ? NULL
				  : from_yaml(c, item->complex_key, NULL);
		const char *name = key	       ? json_object_get_string(key)
				   : item->key ? item->key
					       : "";

		c->size += strlen(name);
		if (json_object_object_get_ex(o, name, NULL)) {
			c->document.repeats_key = true;
			c->document.repeats_watched |= str_in(name, watched);
		}
		if (str_eq(name, "<<"))
			json_add(merged, from_yaml(c, item, NULL));
		else
			json_set(o, name, from_yaml(c, item, NULL));
		json_object_put(key);
	}
	merge(o, merged);
	json_object_put(merged);
	return o;
}

static json_object *from_plain(struct span text)
{
	int64_t number;

	if (span_in(text, "true True TRUE false False FALSE"))
		return json_object_new_boolean(is_one_of(text.p[0], "tT"));
	return span_number(text, &number) ? json_object_new_int64(number)
					  : json_string(text);
}

static json_object *from_value(struct conversion *c, const struct yaml *node,
			       const char *watched)
{
	struct span text = { node->text, node->length };
	json_object *o;

	if (node->type == YAML_NULL)
		return NULL;
	if (node->type == YAML_TEXT)
		return node->plain ? from_plain(text) : json_string(text);
	if (node->type == YAML_MAP)
		return from_map(c, node, watched);
	o = json_object_new_array();
	EACH (item, node->items)
		json_add(o, from_yaml(c, item, NULL));
	return o;
}

static json_object *from_yaml(struct conversion *c, const struct yaml *node,
			      const char *watched)
{
	size_t size = c->size;
	int deepest = c->deepest;
	json_object *o;

	if (node->type == YAML_ALIAS)
		return from_alias(c, node);
	c->size += 1 + node->length;
	c->deepest = ++c->depth;
	o = from_value(c, node, watched);
	c->depth--;
	if (node->anchor) {
		struct anchored *a = xmalloc(sizeof(*a));

		*a = (struct anchored){ json_object_get(o), c->size - size,
					c->deepest - c->depth };
		anchored_free(table_get(&c->anchors, span_of(node->anchor)));
		table_put(&c->anchors, span_of(node->anchor), a);
	}
	c->deepest = MAX(c->deepest, deepest);
	return o;
}

static struct document from_root(const struct yaml *root, const char *watched)
{
	struct conversion c = { 0 };
	json_object *o = from_yaml(&c, root, watched);

	table_release(&c.anchors, anchored_free);
	if (c.document.problem)
		json_object_put(o);
	else
		c.document.root = o;
	return c.document;
}

/* Has it no tab, no line break and nothing that YAML forbids? */
static bool is_printable(struct span text)
{
	for (size_t i = 0; i < text.n;) {
		int32_t c;

		while (text.p[i] >= ' ' && text.p[i] <= '~')
			if (++i == text.n)
				return true;
		i += utf8_next(span_skip(text, i), &c);
		if (c < 0xa0 || c == 0x2028 || c == 0x2029 ||
		    (c >= 0xfeff && c <= 0xffff))
			return false;
	}
	return true;
}

/* A word that is not null, prose, or a quotation without escapes; or NULL. */
static json_object *simple_value(struct span text)
{
	struct span inner = span_take(span_skip(text, 1), text.n - 2);

	if (!text.n || !is_printable(text))
		return NULL;
	if (is_alnum(*text.p))
		return span_has(text, ": ") || span_has(text, " #") ||
				       span_ends(text, ":") ||
				       span_in(text, "null Null NULL")
			       ? NULL
			       : from_plain(text);
	if (text.n < 2 || !is_one_of(*text.p, "\"'") ||
	    memchr(text.p + 1, *text.p, text.n - 1) != text.p + text.n - 1 ||
	    span_has(inner, "\\"))
		return NULL;
	return json_string(inner);
}

/*
 * Nearly all front matter is a few lines of "key: value", on which libyaml
 * spends more time than it takes to read the file. NULL for anything else.
 */
static json_object *read_simple_map(struct span text)
{
	json_object *map = json_object_new_object();
	struct span line;

	while (span_cut(&text, '\n', &line)) {
		struct span key = span_word(line, "-_");
		struct span rest = span_skip(line, key.n);
		json_object *value = NULL;
		char name[64] = "";

		if (key.n && key.n < sizeof(name) && is_alnum(*key.p) &&
		    span_starts(rest, ": ")) {
			memcpy(name, key.p, key.n);
			if (!json_member(map, name) && !span_ends(rest, " "))
				value = simple_value(span_skip(rest, 2));
		}
		if (!value) {
			json_object_put(map);
			return NULL;
		}
		json_set(map, name, value);
	}
	return map;
}

struct document document_yaml(struct span text, const char *watched)
{
	const struct yaml *root = NULL;
	struct yaml_syntax_error e;
	struct document d = { .root = read_simple_map(text) };
	struct yaml documents;

	if (d.root)
		return d;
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
	else if (root)
		d = from_root(root, watched);
	else
		d.root = json_object_new_object();
	yaml_release(&documents);
	return d;
}

/* Has the text what json-c takes, and a strict parser does not? */
static bool is_lax(struct span text)
{
	char last = 0;

	for (size_t i = 0; i < text.n; i++) {
		char c = text.p[i];

		if (is_one_of(c, "/'") || (last == ',' && is_one_of(c, "]}")))
			return true;
		while (c == '"' && ++i < text.n && text.p[i] != '"')
			i += text.p[i] == '\\';
		if (!is_space(c))
			last = c;
	}
	return !last;
}

struct document document_json(struct span text)
{
	struct document d = { .lax = is_lax(text) };
	struct span line;

	/* json-c takes comments everywhere but before the object. */
	for (text = span_trim(text); span_starts(text, "//");
	     text = span_trim(text))
		span_line(&text, &line);
	d.root = text.n ? json_parse(text, &d.problem)
			: json_object_new_object();
	return d;
}

static struct document parse(struct span name, struct span bytes, bool json5)
{
	struct span text = utf8_skip_bom(bytes);
	struct document d = { 0 };

	if (utf16_bom_encoding(bytes))
		d.problem = "it is UTF-16, not UTF-8";
	else if (json5 || span_ends(name, ".json5"))
		d = document_json5(bytes);
	else if (span_ends(name, ".toml"))
		d = document_toml(text);
	else if (span_ends(name, ".yaml") || span_ends(name, ".yml"))
		d = document_yaml(text, NULL);
	else
		d = document_json(text);
	d.bom = text.n < bytes.n;
	return d;
}

struct document document_parse(const char *name, struct span bytes)
{
	return parse(span_of(name), bytes, false);
}

static struct document read_file(const char *path, bool json5)
{
	struct buf bytes = { 0 };
	struct document d = { 0 };

	if (file_read(path, &bytes, DOCUMENT_MAX) < 0 && errno != ENOENT &&
	    errno != ENOTDIR)
		d.problem = file_read_error(errno);
	else
		d = parse(span_of(path), buf_span(&bytes), json5);
	buf_release(&bytes);
	return d;
}

struct document document_read(const char *path)
{
	return read_file(path, false);
}

static struct document read_once(struct documents *all, const char *path,
				 bool json5)
{
	struct document *d = table_get(&all->by_path, span_of(path));

	if (!d) {
		d = xcalloc(1, sizeof(*d));
		*d = read_file(path, json5);
		table_put(&all->by_path, span_of(path), d);
	}
	json_object_get(d->root);
	return *d;
}

struct document documents_read(struct documents *all, const char *path)
{
	return read_once(all, path, false);
}

struct document documents_read_json5(struct documents *all, const char *path)
{
	return read_once(all, path, true);
}

bool documents_lack(struct documents *all, const char *path)
{
	struct stat st;

	return table_get(&all->missing, span_of(path)) ||
	       (file_lstat(path, &st) < 0 &&
		table_add(&all->missing, span_of(path)));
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
	table_release(&all->missing, NULL);
}
