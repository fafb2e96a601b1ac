/* Unlike our own rule files, another program's settings may use all of YAML. */
#include <yaml.h>

#include "agent/setup/config_tree.h"
#include "scanner/base/error.h"
#include "scanner/base/utf8.h"

struct yaml_scanner {
	const struct config_tree *config_tree;
	yaml_parser_t parser;
	yaml_event_t event;
	size_t characters, bytes; /* one place, counted both ways */
};

/* libyaml counts characters. Its marks mostly ascend. */
static size_t offset(struct yaml_scanner *r, yaml_mark_t mark)
{
	struct span text = buf_span(&r->config_tree->text);
	int32_t c;

	if (mark.index < r->characters)
		r->characters = r->bytes = 0;
	for (; r->characters < mark.index && r->bytes < text.n; r->characters++)
		r->bytes += utf8_next(span_skip(text, r->bytes), &c);
	return r->bytes;
}

static int advance(struct yaml_scanner *r)
{
	const yaml_parser_t *p = &r->parser;
	size_t at;

	yaml_event_delete(&r->event);
	if (yaml_parser_parse(&r->parser, &r->event))
		return 0;
	if (p->error == YAML_READER_ERROR)
		return config_tree_fault(r->config_tree, p->problem_offset,
					 "%s; save the file as UTF-8",
					 p->problem);
	at = offset(r, p->problem_mark);
	if (buf_str(&r->config_tree->text)[at] == '\t')
		return config_tree_fault(r->config_tree, at,
					 "YAML wants spaces here, not a tab");
	return config_tree_fault(r->config_tree, at, "%s",
				 p->problem ? p->problem : "bad YAML");
}

static int read_part(struct yaml_scanner *r, struct config_node *part,
		     int depth);

/* In brackets, libyaml puts a missing value at whatever comes next. */
static void place_missing(const struct yaml_scanner *r,
			  struct config_node *item, size_t key_end)
{
	const char *text = buf_str(&r->config_tree->text);
	size_t colon = key_end + strspn(text + key_end, " \t\r\n");

	if (text[colon] != ':')
		item->type = PART_SCALAR; /* nothing can be put in its place */
	item->value = item->end = text[colon] == ':' ? colon + 1 : key_end;
}

static int read_key(struct yaml_scanner *r, struct config_node *item, int depth)
{
	size_t key_end = offset(r, r->event.end_mark);

	if (r->event.type != YAML_SCALAR_EVENT)
		return config_tree_fault(r->config_tree, item->start,
					 "a key must be plain text");
	item->key = xstrdup((const char *)r->event.data.scalar.value);
	if (advance(r) < 0 || read_part(r, item, depth) < 0)
		return -1;
	if (item->value == item->end)
		place_missing(r, item, key_end);
	return 0;
}

static int read_items(struct yaml_scanner *r, struct config_node *part,
		      int depth)
{
	bool map = r->event.type == YAML_MAPPING_START_EVENT;

	if (depth >= CONFIG_TREE_DEPTH_MAX)
		return config_tree_fault(r->config_tree, part->value,
					 "nested more than %d levels deep",
					 CONFIG_TREE_DEPTH_MAX);
	while (advance(r) == 0) {
		struct config_node *item;

		if (r->event.type == YAML_SEQUENCE_END_EVENT ||
		    r->event.type == YAML_MAPPING_END_EVENT) {
			/* A block's end mark lies past the comments below. */
			if (part->bracketed)
				part->end = offset(r, r->event.end_mark);
			return 0;
		}
		PUSH(part->items, (struct config_node){ 0 });
		item = &part->items.v[part->items.n - 1];
		item->start = offset(r, r->event.start_mark);
		if ((map ? read_key : read_part)(r, item, depth + 1) < 0)
			break;
		part->end = item->end;
	}
	return -1;
}

static int read_part(struct yaml_scanner *r, struct config_node *part,
		     int depth)
{
	const yaml_event_t *e = &r->event;

	part->value = offset(r, e->start_mark);
	part->end = offset(r, e->end_mark);
	switch (e->type) {
	case YAML_SCALAR_EVENT:
		part->text = xstrdup((const char *)e->data.scalar.value);
		part->type = e->data.scalar.anchor ? PART_SHARED : PART_SCALAR;
		if (part->type == PART_SCALAR &&
		    e->data.scalar.plain_implicit &&
		    (!*part->text || str_in(part->text, "~ null Null NULL")))
			part->type = PART_NOTHING;
		return 0;
	case YAML_SEQUENCE_START_EVENT:
		part->type =
			e->data.sequence_start.anchor ? PART_SHARED : PART_LIST;
		part->bracketed = e->data.sequence_start.style ==
				  YAML_FLOW_SEQUENCE_STYLE;
		return read_items(r, part, depth);
	case YAML_MAPPING_START_EVENT:
		part->type =
			e->data.mapping_start.anchor ? PART_SHARED : PART_MAP;
		part->bracketed =
			e->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
		return read_items(r, part, depth);
	default:
		part->type = PART_SHARED;
		return 0;
	}
}

static int read_stream(struct yaml_scanner *r, struct config_node *root)
{
	bool seen = false;

	while (advance(r) == 0) {
		if (r->event.type == YAML_STREAM_END_EVENT)
			return 0;
		if (r->event.type != YAML_DOCUMENT_START_EVENT)
			continue;
		if (seen)
			return config_tree_fault(
				r->config_tree, offset(r, r->event.start_mark),
				"a second document starts here");
		seen = true;
		if (advance(r) < 0 || read_part(r, root, 0) < 0)
			break;
		root->start = root->value;
	}
	return -1;
}

int config_tree_yaml(struct config_tree *o)
{
	struct yaml_scanner r = { .config_tree = o };
	int rc;

	o->root.start = o->root.value = o->root.end = o->text.n;
	if (!yaml_parser_initialize(&r.parser))
		die("out of memory");
	yaml_parser_set_input_string(
		&r.parser, (const unsigned char *)buf_str(&o->text), o->text.n);
	rc = read_stream(&r, &o->root);
	yaml_event_delete(&r.event);
	yaml_parser_delete(&r.parser);
	return rc;
}
