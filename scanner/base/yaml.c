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
	struct span text;
	size_t characters, bytes; /* one position, counted both ways */
	struct yaml_syntax_error *error;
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

/* Converts a mark from characters to bytes, counting on from the last. */
static size_t offset(struct yaml_reader *r, yaml_mark_t mark)
{
	for (; r->characters > mark.index; r->characters--)
		while (--r->bytes && utf8_continues(r->text.p[r->bytes]))
			continue;
	for (; r->characters < mark.index && r->bytes < r->text.n;
	     r->characters++)
		while (++r->bytes < r->text.n &&
		       utf8_continues(r->text.p[r->bytes]))
			continue;
	return r->bytes;
}

static bool advance(struct yaml_reader *r)
{
	const yaml_parser_t *p = &r->parser;
	struct yaml_syntax_error *e = r->error;
	struct span line;

	yaml_event_delete(&r->event);
	if (yaml_parser_parse(&r->parser, &r->event))
		return true;
	e->problem = p->problem ? p->problem : "bad YAML";
	e->line = p->problem_mark.line + 1;
	e->context_line = p->context ? p->context_mark.line + 1 : e->line;
	/* A fault in the encoding has an offset and no line. */
	if (p->error == YAML_READER_ERROR) {
		e->offset = MIN(p->problem_offset, r->text.n);
		for (size_t i = 0; i < e->offset; i++)
			e->line += r->text.p[i] == '\n';
		snprintf(e->advice, sizeof(e->advice),
			 "%s; save the file as UTF-8",
			 utf16_bom_encoding(r->text) ? "this is UTF-16"
						     : e->problem);
		return false;
	}
	e->offset = offset(r, p->problem_mark);
	line = span_take(r->text, e->offset + 1);
	line = span_skip(line,
			 e->offset - MIN(e->offset, p->problem_mark.column));
	e->context = span_has(line, "\t") ? NULL : p->context;
	snprintf(e->advice, sizeof(e->advice), "%s",
		 span_has(line, "\t") ? "YAML wants spaces here, not a tab"
				      : e->problem);
	return false;
}

static bool read_node(struct yaml_reader *r, struct yaml *node, int depth);

static bool read_member(struct yaml_reader *r, struct yaml *item, int depth)
{
	struct yaml key = { 0 };
	bool ok = read_node(r, &key, depth);
	size_t colon = key.end;

	item->key = key.text;
	if (key.text) {
		free(key.anchor);
	} else {
		item->complex_key = xmalloc(sizeof(key));
		*item->complex_key = key;
	}
	if (!ok || !advance(r) || !read_node(r, item, depth))
		return false;
	if (item->value < item->end)
		return true;
	/* In brackets, libyaml puts a missing value at whatever comes next. */
	while (colon < r->text.n && is_space(r->text.p[colon]))
		colon++;
	item->key_only = colon == r->text.n || r->text.p[colon] != ':';
	item->value = item->end = item->key_only ? key.end : colon + 1;
	return true;
}

/* Adds an item that starts at the current event. */
static struct yaml *add_item(struct yaml_reader *r, struct yaml *node)
{
	PUSH(node->items,
	     (struct yaml){ .line = r->event.start_mark.line + 1,
			    .start = offset(r, r->event.start_mark) });
	return &node->items.v[node->items.n - 1];
}

static void set_anchor(struct yaml *node, const yaml_char_t *name)
{
	str_set(&node->anchor, (const char *)name);
}

/* Reads the value that the current event starts. */
static bool read_node(struct yaml_reader *r, struct yaml *node, int depth)
{
	const yaml_event_t *e = &r->event;
	struct span text;

	node->value = offset(r, e->start_mark);
	node->end = offset(r, e->end_mark);
	switch (e->type) {
	case YAML_SCALAR_EVENT:
		text = (struct span){ (const char *)e->data.scalar.value,
				      e->data.scalar.length };
		node->text = span_dup(text);
		node->length = text.n;
		node->plain = e->data.scalar.plain_implicit;
		set_anchor(node, e->data.scalar.anchor);
		node->type = node->plain && (!text.n ||
					     span_in(text, "~ null Null NULL"))
				     ? YAML_NULL
				     : YAML_TEXT;
		return true;
	case YAML_SEQUENCE_START_EVENT:
		node->type = YAML_LIST;
		set_anchor(node, e->data.sequence_start.anchor);
		node->bracketed = e->data.sequence_start.style ==
				  YAML_FLOW_SEQUENCE_STYLE;
		break;
	case YAML_MAPPING_START_EVENT:
		node->type = YAML_MAP;
		set_anchor(node, e->data.mapping_start.anchor);
		node->bracketed =
			e->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
		break;
	default:
		node->type = YAML_ALIAS;
		set_anchor(node, e->data.alias.anchor);
		return true;
	}

	if (depth >= YAML_DEPTH_MAX) {
		*r->error = (struct yaml_syntax_error){
			.problem = "it nests more than 128 levels deep",
			.advice = "nested more than 128 levels deep",
			.offset = node->value,
			.line = node->line,
		};
		return false;
	}
	while (advance(r)) {
		struct yaml *item;

		if (e->type == YAML_SEQUENCE_END_EVENT ||
		    e->type == YAML_MAPPING_END_EVENT) {
			/* A block's end mark lies past the comments below. */
			if (node->bracketed)
				node->end = offset(r, e->end_mark);
			return true;
		}
		item = add_item(r, node);
		if (!(node->type == YAML_MAP ? read_member
					     : read_node)(r, item, depth + 1))
			break;
		node->end = item->end;
	}
	return false;
}

bool yaml_read(struct yaml *documents, struct span text,
	       struct yaml_syntax_error *error)
{
	struct yaml_reader r = { .text = text, .error = error };

	*documents = (struct yaml){ .type = YAML_LIST };
	*error = (struct yaml_syntax_error){ 0 };
	if (!yaml_parser_initialize(&r.parser))
		die("out of memory");
	yaml_parser_set_encoding(&r.parser, YAML_UTF8_ENCODING);
	yaml_parser_set_input_string(
		&r.parser, (const unsigned char *)(text.n ? text.p : ""),
		text.n);
	while (!error->problem && advance(&r) &&
	       r.event.type != YAML_STREAM_END_EVENT) {
		struct yaml *root;

		if (r.event.type != YAML_DOCUMENT_START_EVENT)
			continue;
		root = add_item(&r, documents);
		if (!advance(&r))
			break;
		root->line = r.event.start_mark.line + 1;
		read_node(&r, root, 0);
	}
	yaml_event_delete(&r.event);
	yaml_parser_delete(&r.parser);
	return !error->problem;
}

/* Refuses the parts of YAML that our own files may not use. */
static int restrict_node(struct yaml *node, const char *file)
{
	struct table seen = { 0 };
	int rc = 0;

	node->file = file;
	if (node->complex_key)
		return yaml_fault(node, "a key must be plain text");
	if (node->type == YAML_ALIAS)
		return yaml_fault(node, "aliases are not allowed; put a value "
					"that starts with '*' in quotes");
	if (node->type == YAML_NULL && node->text[0] == 'N')
		node->type = YAML_TEXT; /* Null and NULL are words here */
	else if (node->type == YAML_NULL)
		str_set(&node->text, NULL);
	EACH (item, node->items) {
		item->file = file;
		if (item->key && !table_add(&seen, span_of(item->key)))
			rc = yaml_fault(item, "'%s' is given twice", item->key);
		if (rc < 0 || (rc = restrict_node(item, file)) < 0)
			break;
	}
	table_release(&seen, NULL);
	return rc;
}

int yaml_parse(struct yaml *root, const char *file, struct span bytes)
{
	struct yaml_syntax_error e;
	struct yaml documents;
	int rc = 0;

	*root = (struct yaml){ .file = file, .line = 1 };
	if (!yaml_read(&documents, utf8_skip_bom(bytes), &e)) {
		root->line = e.line;
		rc = e.context && e.context_line != e.line
			     ? yaml_fault(root, "%s %s from line %zu", e.advice,
					  e.context, e.context_line)
			     : yaml_fault(root, "%s", e.advice);
	}
	EACH (document, documents.items) {
		if (rc < 0 || (document->text && !document->length))
			continue;
		document->file = file;
		if (root->type != YAML_NULL) {
			rc = yaml_fault(document,
					"a second document starts here");
		} else if (document->type != YAML_MAP) {
			rc = yaml_fault(document,
					"expected 'key: value' lines");
		} else {
			*root = *document;
			*document = (struct yaml){ 0 };
			rc = restrict_node(root, file);
		}
	}
	yaml_release(&documents);
	return rc;
}

void yaml_release(struct yaml *node)
{
	EACH (item, node->items)
		yaml_release(item);
	if (node->complex_key)
		yaml_release(node->complex_key);
	free(node->complex_key);
	free(node->items.v);
	free(node->key);
	free(node->anchor);
	free(node->text);
	*node = (struct yaml){ 0 };
}

const struct yaml *yaml_get(const struct yaml *map, const char *key)
{
	if (map && map->type == YAML_MAP)
		EACH (item, map->items)
			if (str_eq(item->key, key))
				return item;
	return NULL;
}

int yaml_check_keys(const struct yaml *map, const char *known)
{
	if (map->type != YAML_MAP && map->type != YAML_NULL)
		return yaml_fault(map, "expected 'key: value' lines");
	EACH (item, map->items) {
		struct span rest = span_of(known), name;
		struct suggestion near;

		if (str_in(item->key, known))
			continue;
		suggestion_init(&near, item->key);
		while (span_cut(&rest, ' ', &name))
			suggest(&near, name);
		if (near.best[0])
			return yaml_fault(
				item, "unknown key '%s'; did you mean '%s'?",
				item->key, near.best);
		return yaml_fault(item, "unknown key '%s'; the keys are: %s",
				  item->key, known);
	}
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

int yaml_list(const struct yaml *map, const char *key, struct strings *out)
{
	return yaml_strings(yaml_get(map, key), out);
}

int yaml_each(const struct yaml *node,
	      int (*read)(void *out, const struct yaml *item), void *out)
{
	if (!node || node->type == YAML_NULL)
		return 0;
	if (node->type != YAML_LIST)
		return read(out, node);
	EACH (item, node->items)
		if (read(out, item))
			return -1;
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
