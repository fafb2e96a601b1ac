#include "scanner/base/document.h"

#include <errno.h>
#include <yaml.h>

#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/utf8.h"

#define DOCUMENT_MAX (4 * MIB)

struct document_reader {
	yaml_parser_t parser;
	yaml_event_t event;
	struct document *d;
	const char *watched; /* keys of the outermost map, or NULL */
	bool repeats_watched;
};

static bool advance(struct document_reader *r)
{
	const yaml_parser_t *p = &r->parser;

	yaml_event_delete(&r->event);
	if (!r->d->why && !yaml_parser_parse(&r->parser, &r->event)) {
		r->d->why = p->problem ? p->problem : "bad YAML";
		r->d->line =
			1 +
			(p->context ? p->context_mark : p->problem_mark).line;
	}
	return !r->d->why;
}

static json_object *read_plain(struct span s)
{
	int64_t number;

	if (!s.n || span_in(s, "~ null Null NULL"))
		return NULL;
	if (span_in(s, "true True TRUE false False FALSE"))
		return json_object_new_boolean((s.p[0] | 32) == 't');
	return span_number(s, &number) ? json_object_new_int64(number)
				       : json_string(s);
}

static json_object *read_scalar(const yaml_event_t *e)
{
	struct span s = { (const char *)e->data.scalar.value,
			  e->data.scalar.length };

	return e->data.scalar.plain_implicit ? read_plain(s) : json_string(s);
}

static json_object *read_value(struct document_reader *r, int depth);

static void read_member(struct document_reader *r, json_object *map, int depth)
{
	json_object *key = read_value(r, depth);
	const char *name = key ? json_object_get_string(key) : "";

	if (json_object_object_get_ex(map, name, NULL)) {
		r->d->repeats_key = true;
		r->repeats_watched |= depth == 1 && str_in(name, r->watched);
	}
	if (advance(r))
		json_set(map, name, read_value(r, depth));
	json_object_put(key);
}

static json_object *read_value(struct document_reader *r, int depth)
{
	bool is_map = r->event.type == YAML_MAPPING_START_EVENT;
	json_object *o;

	if (r->event.type == YAML_SCALAR_EVENT)
		return read_scalar(&r->event);
	if (!is_map && r->event.type != YAML_SEQUENCE_START_EVENT)
		return NULL;
	if (depth >= JSON_DEPTH_MAX)
		r->d->why = "it nests more than 128 levels deep";
	o = is_map ? json_object_new_object() : json_object_new_array();
	while (advance(r) && r->event.type != YAML_MAPPING_END_EVENT &&
	       r->event.type != YAML_SEQUENCE_END_EVENT) {
		if (is_map)
			read_member(r, o, depth + 1);
		else
			json_add(o, read_value(r, depth + 1));
	}
	return o;
}

/* Starts with a letter, and has nothing in it that means anything to YAML. */
static bool is_prose(struct span s)
{
	if (!s.n || !is_alpha(s.p[0]) || s.p[s.n - 1] == ' ')
		return false;
	for (size_t i = 0; i < s.n; i++)
		if (s.p[i] < ' ' || s.p[i] > '~' || s.p[i] == '#' ||
		    (s.p[i] == ':' && (i + 1 == s.n || s.p[i + 1] == ' ')))
			return false;
	return true;
}

static bool add_simple_line(json_object *map, struct span line)
{
	struct span key = span_take(line, span_find(line, ": "));
	struct span value = span_skip(line, key.n + 2);
	char name[64];

	/* Keys such as null and True are not taken as they are spelt. */
	if (key.n >= sizeof(name) || !is_prose(key) || !is_prose(value) ||
	    key.p[0] < 'a' || span_is(key, "null"))
		return false;
	memcpy(name, key.p, key.n);
	name[key.n] = '\0';
	if (json_object_object_get_ex(map, name, NULL))
		return false;
	json_set(map, name, read_plain(value));
	return true;
}

/*
 * Most front matter is just lines of "key: some words", on which libyaml would
 * spend a third of the time of `reach`. NULL for anything else.
 */
static json_object *read_simple(struct span text)
{
	json_object *map = json_object_new_object();
	struct span line;

	while (span_cut(&text, '\n', &line))
		if (!add_simple_line(map, line)) {
			json_object_put(map);
			return NULL;
		}
	return map;
}

static void read_yaml(struct document_reader *r, struct span text)
{
	struct document *d = r->d;

	if (!yaml_parser_initialize(&r->parser))
		die("out of memory");
	yaml_parser_set_input_string(&r->parser, (const unsigned char *)text.p,
				     text.n);
	while (advance(r) && r->event.type != YAML_STREAM_END_EVENT)
		if (!d->root)
			d->root = read_value(r, 0);
	if (!d->why && !d->root)
		d->root = json_object_new_object();
	if (!d->why && !json_object_is_type(d->root, json_type_object))
		d->why = "it is not a map of keys to values";
	if (d->why) {
		json_object_put(d->root);
		d->root = NULL;
	}
	yaml_event_delete(&r->event);
	yaml_parser_delete(&r->parser);
}

struct document document_yaml(struct span text)
{
	struct document d = { .root = read_simple(text) };

	if (!d.root)
		read_yaml(&(struct document_reader){ .d = &d }, text);
	return d;
}

bool document_yaml_repeats(struct span text, const char *keys)
{
	struct document d = { 0 };
	struct document_reader r = { .d = &d, .watched = keys };

	read_yaml(&r, text);
	json_object_put(d.root);
	return r.repeats_watched;
}

struct document document_json(struct span text)
{
	struct document d = { 0 };
	struct span line;

	/* json-c takes comments everywhere but before the object. */
	for (text = span_trim(text); span_starts(text, "//");
	     text = span_trim(text))
		span_line(&text, &line);
	d.root = text.n ? json_parse(text, &d.why) : json_object_new_object();
	return d;
}

static struct document parse_as(struct span name, struct span text)
{
	if (span_ends(name, ".toml"))
		return document_toml(text);
	if (span_ends(name, ".yaml") || span_ends(name, ".yml"))
		return document_yaml(text);
	return document_json(text);
}

struct document document_read(const char *path)
{
	struct buf bytes = { 0 }, scratch = { 0 };
	struct span text;
	struct document d = { 0 };

	if (file_read(path, &bytes, DOCUMENT_MAX) < 0 && errno != ENOENT &&
	    errno != ENOTDIR)
		d.why = strerror(errno);
	text = utf8_from_saved(buf_span(&bytes), &scratch);
	if (!d.why)
		d = parse_as(span_of(path), text);
	buf_release(&bytes);
	buf_release(&scratch);
	return d;
}
