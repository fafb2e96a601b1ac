#include "scanner/base/yaml.h"

#include <inttypes.h>
#include <stdarg.h>
#include <yaml.h>

#include "scanner/base/error.h"
#include "scanner/base/suggest.h"
#include "scanner/base/table.h"
#include "scanner/base/utf8.h"

struct yaml_reader {
	yaml_parser_t parser;
	yaml_event_t event;
	const char *file;
	struct span text;
};

int yaml_fault(const struct yaml *node, const char *fmt, ...)
{
	char message[1024];
	va_list ap;

	va_start(ap, fmt);
	vsnprintf(message, sizeof(message), fmt, ap);
	va_end(ap);
	return error_fault("%s:%zu: %s", node->file, node->line, message);
}

static int syntax_fault(const struct yaml_reader *r)
{
	const yaml_parser_t *p = &r->parser;
	struct yaml at = { .file = r->file, .line = p->problem_mark.line + 1 };
	struct span rest = r->text, line = { 0 };

	/* A fault in the encoding has an offset and no line. */
	if (p->error == YAML_READER_ERROR) {
		for (size_t i = 0; i < MIN(p->problem_offset, rest.n); i++)
			at.line += rest.p[i] == '\n';
		return yaml_fault(&at, "%s; save the file as UTF-8",
				  p->problem);
	}
	for (size_t i = 0; i < at.line && span_line(&rest, &line); i++)
		continue;
	if (span_has(span_take(line, p->problem_mark.column + 1), "\t"))
		return yaml_fault(&at, "YAML wants spaces here, not a tab");
	if (p->context && p->context_mark.line != p->problem_mark.line)
		return yaml_fault(&at, "%s %s from line %zu", p->problem,
				  p->context, p->context_mark.line + 1);
	return yaml_fault(&at, "%s", p->problem ? p->problem : "bad YAML");
}

static int advance(struct yaml_reader *r)
{
	yaml_event_delete(&r->event);
	return yaml_parser_parse(&r->parser, &r->event) ? 0 : syntax_fault(r);
}

static struct span scalar(const yaml_event_t *event)
{
	return (struct span){ (const char *)event->data.scalar.value,
			      event->data.scalar.length };
}

static int read_node(struct yaml_reader *r, struct yaml *node, int depth);

static int read_key(struct yaml_reader *r, struct yaml *item,
		    struct table *seen)
{
	if (r->event.type != YAML_SCALAR_EVENT)
		return yaml_fault(item, "a key must be plain text");
	item->key = span_dup(scalar(&r->event));
	if (!table_add(seen, span_of(item->key)))
		return yaml_fault(item, "'%s' is given twice", item->key);
	return advance(r);
}

static int read_items(struct yaml_reader *r, struct yaml *node, int depth)
{
	struct table seen = { 0 };
	int rc;

	if (depth >= YAML_DEPTH_MAX)
		return yaml_fault(node, "nested more than %d levels deep",
				  YAML_DEPTH_MAX);
	while ((rc = advance(r)) == 0 &&
	       r->event.type != YAML_SEQUENCE_END_EVENT &&
	       r->event.type != YAML_MAPPING_END_EVENT) {
		struct yaml item = { .file = r->file,
				     .line = r->event.start_mark.line + 1 };

		if (node->type == YAML_MAP)
			rc = read_key(r, &item, &seen);
		if (rc == 0)
			rc = read_node(r, &item, depth + 1);
		PUSH(node->items, item);
		if (rc < 0)
			break;
	}
	table_release(&seen, NULL);
	return rc;
}

static int read_node(struct yaml_reader *r, struct yaml *node, int depth)
{
	const yaml_event_t *event = &r->event;

	switch (event->type) {
	case YAML_SCALAR_EVENT:
		if (event->data.scalar.plain_implicit &&
		    (!scalar(event).n || span_in(scalar(event), "~ null")))
			return 0;
		node->type = YAML_TEXT;
		node->text = span_dup(scalar(event));
		return 0;
	case YAML_SEQUENCE_START_EVENT:
		node->type = YAML_LIST;
		return read_items(r, node, depth);
	case YAML_MAPPING_START_EVENT:
		node->type = YAML_MAP;
		return read_items(r, node, depth);
	default:
		return yaml_fault(node, "aliases are not allowed; put a value "
					"that starts with '*' in quotes");
	}
}

static int read_stream(struct yaml_reader *r, struct yaml *root)
{
	for (;;) {
		if (advance(r) < 0)
			return -1;
		if (r->event.type == YAML_STREAM_END_EVENT)
			return 0;
		if (r->event.type != YAML_DOCUMENT_START_EVENT)
			continue;
		if (advance(r) < 0)
			return -1;
		if (r->event.type == YAML_SCALAR_EVENT && !scalar(&r->event).n)
			continue;
		root->line = r->event.start_mark.line + 1;
		if (root->type != YAML_NULL)
			return yaml_fault(root,
					  "a second document starts here");
		if (r->event.type != YAML_MAPPING_START_EVENT)
			return yaml_fault(root, "expected 'key: value' lines");
		if (read_node(r, root, 0) < 0)
			return -1;
	}
}

int yaml_parse(struct yaml *root, const char *file, struct span bytes)
{
	struct buf scratch = { 0 };
	struct yaml_reader r = { .file = file };
	int rc;

	*root = (struct yaml){ .file = file, .line = 1 };
	r.text = utf8_from_saved(bytes, &scratch);
	if (!yaml_parser_initialize(&r.parser))
		die("out of memory");
	yaml_parser_set_input_string(&r.parser, (const unsigned char *)r.text.p,
				     r.text.n);
	rc = read_stream(&r, root);
	yaml_event_delete(&r.event);
	yaml_parser_delete(&r.parser);
	buf_release(&scratch);
	return rc;
}

void yaml_release(struct yaml *node)
{
	EACH (item, node->items)
		yaml_release(item);
	free(node->items.v);
	free(node->key);
	free(node->text);
}

const struct yaml *yaml_get(const struct yaml *map, const char *key)
{
	EACH (item, map->items)
		if (str_eq(item->key, key))
			return item;
	return NULL;
}

static int unknown_key(const struct yaml *item, const char *known)
{
	struct suggestion near = { .typed = item->key };
	struct span rest = span_of(known), name;

	while (span_cut(&rest, ' ', &name))
		suggest(&near, name);
	if (near.best[0])
		return yaml_fault(item, "unknown key '%s'; did you mean '%s'?",
				  item->key, near.best);
	return yaml_fault(item, "unknown key '%s'; the keys are: %s", item->key,
			  known);
}

int yaml_check_keys(const struct yaml *map, const char *known)
{
	if (map->type != YAML_MAP && map->type != YAML_NULL)
		return yaml_fault(map, "expected 'key: value' lines");
	EACH (item, map->items)
		if (!str_in(item->key, known))
			return unknown_key(item, known);
	return 0;
}

int yaml_text(const struct yaml *map, const char *key, const char **text)
{
	const struct yaml *node = yaml_get(map, key);

	*text = node ? node->text : NULL;
	if (*text)
		return 0;
	yaml_fault(node ? node : map, "'%s' needs a single value", key);
	return -1;
}

int yaml_copy(const struct yaml *map, const char *key, char **slot)
{
	const char *text;

	if (!yaml_get(map, key))
		return 0;
	if (yaml_text(map, key, &text) < 0)
		return -1;
	str_set(slot, text);
	return 0;
}

int yaml_strings(const struct yaml *node, struct strings *out)
{
	if (!node)
		return 0;
	if (node->type == YAML_MAP)
		return yaml_fault(node, "'%s' must be a list", node->key);
	if (node->text)
		strings_add(out, node->text);
	EACH (item, node->items) {
		if (!item->text)
			return yaml_fault(item,
					  "each item of '%s' must be text",
					  node->key);
		strings_add(out, item->text);
	}
	return 0;
}

int yaml_number(const struct yaml *map, const char *key, int64_t min,
		int64_t max, int64_t *value)
{
	const struct yaml *node = yaml_get(map, key);

	if (!node || (span_number(span_of(node->text), value) &&
		      *value >= min && *value <= max))
		return 0;
	return yaml_fault(node,
			  "'%s' must be a whole number from %" PRId64
			  " to %" PRId64,
			  node->key, min, max);
}

int yaml_choice(const struct yaml *map, const char *key, const char *names,
		unsigned *value)
{
	const struct yaml *node = yaml_get(map, key);
	struct span rest = span_of(names), name;

	if (!node)
		return 0;
	for (*value = 0; span_cut(&rest, ' ', &name); ++*value)
		if (span_is(name, node->text ? node->text : ""))
			return 0;
	return yaml_fault(node, "'%s' must be one of: %s", key, names);
}

int yaml_flag(const struct yaml *map, const char *key, bool *value)
{
	const struct yaml *node = yaml_get(map, key);

	if (!node)
		return 0;
	*value = span_in(span_of(node->text), "true True TRUE");
	if (*value || span_in(span_of(node->text), "false False FALSE"))
		return 0;
	return yaml_fault(node, "'%s' must be one of: false true", key);
}
