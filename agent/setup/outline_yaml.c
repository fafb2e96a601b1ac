/* Unlike our own rule files, another program's settings may use all of YAML. */
#include <yaml.h>

#include "agent/setup/outline.h"
#include "scanner/base/log.h"
#include "scanner/base/utf8.h"

struct reader {
	const struct outline *outline;
	yaml_parser_t parser;
	yaml_event_t event;
	size_t characters, bytes; /* one place, counted both ways */
};

/* libyaml counts characters. Its marks mostly ascend. */
static size_t offset(struct reader *r, yaml_mark_t mark)
{
	struct span text = buf_span(&r->outline->text);
	int32_t c;

	if (mark.index < r->characters)
		r->characters = r->bytes = 0;
	for (; r->characters < mark.index && r->bytes < text.n; r->characters++)
		r->bytes += utf8_next(span_skip(text, r->bytes), &c);
	return r->bytes;
}

static int advance(struct reader *r)
{
	const yaml_parser_t *p = &r->parser;
	size_t at;

	yaml_event_delete(&r->event);
	if (yaml_parser_parse(&r->parser, &r->event))
		return 0;
	if (p->error == YAML_READER_ERROR)
		return outline_fault(r->outline, p->problem_offset,
				     "%s; save the file as UTF-8", p->problem);
	at = offset(r, p->problem_mark);
	if (buf_str(&r->outline->text)[at] == '\t')
		return outline_fault(r->outline, at,
				     "YAML wants spaces here, not a tab");
	return outline_fault(r->outline, at, "%s",
			     p->problem ? p->problem : "bad YAML");
}

static int read_node(struct reader *r, struct node *node, int depth);

static int read_key(struct reader *r, struct node *item, int depth)
{
	if (r->event.type != YAML_SCALAR_EVENT)
		return outline_fault(r->outline, item->start,
				     "a key must be plain text");
	item->key = xstrdup((const char *)r->event.data.scalar.value);
	return advance(r) < 0 ? -1 : read_node(r, item, depth);
}

static int read_items(struct reader *r, struct node *node, int depth)
{
	bool map = r->event.type == YAML_MAPPING_START_EVENT;

	if (depth >= OUTLINE_DEPTH_MAX)
		return outline_fault(r->outline, node->value,
				     "nested more than %d levels deep",
				     OUTLINE_DEPTH_MAX);
	while (advance(r) == 0) {
		struct node *item;

		if (r->event.type == YAML_SEQUENCE_END_EVENT ||
		    r->event.type == YAML_MAPPING_END_EVENT) {
			/* A block's end mark lies past the comments below. */
			if (node->bracketed)
				node->end = offset(r, r->event.end_mark);
			return 0;
		}
		PUSH(node->items, (struct node){ 0 });
		item = &node->items.v[node->items.n - 1];
		item->start = offset(r, r->event.start_mark);
		if ((map ? read_key : read_node)(r, item, depth + 1) < 0)
			break;
		node->end = item->end;
	}
	return -1;
}

static int read_node(struct reader *r, struct node *node, int depth)
{
	const yaml_event_t *e = &r->event;

	node->value = offset(r, e->start_mark);
	node->end = offset(r, e->end_mark);
	switch (e->type) {
	case YAML_SCALAR_EVENT:
		node->text = xstrdup((const char *)e->data.scalar.value);
		node->type = e->data.scalar.anchor ? NODE_SHARED : NODE_SCALAR;
		if (node->type == NODE_SCALAR &&
		    e->data.scalar.plain_implicit &&
		    (!*node->text || str_in(node->text, "~ null Null NULL")))
			node->type = NODE_NOTHING;
		return 0;
	case YAML_SEQUENCE_START_EVENT:
		node->type =
			e->data.sequence_start.anchor ? NODE_SHARED : NODE_LIST;
		node->bracketed = e->data.sequence_start.style ==
				  YAML_FLOW_SEQUENCE_STYLE;
		return read_items(r, node, depth);
	case YAML_MAPPING_START_EVENT:
		node->type =
			e->data.mapping_start.anchor ? NODE_SHARED : NODE_MAP;
		node->bracketed =
			e->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
		return read_items(r, node, depth);
	default:
		node->type = NODE_SHARED;
		return 0;
	}
}

static int read_stream(struct reader *r, struct node *root)
{
	bool seen = false;

	while (advance(r) == 0) {
		if (r->event.type == YAML_STREAM_END_EVENT)
			return 0;
		if (r->event.type != YAML_DOCUMENT_START_EVENT)
			continue;
		if (seen)
			return outline_fault(r->outline,
					     offset(r, r->event.start_mark),
					     "a second document starts here");
		seen = true;
		if (advance(r) < 0 || read_node(r, root, 0) < 0)
			break;
		root->start = root->value;
	}
	return -1;
}

int outline_yaml(struct outline *o)
{
	struct reader r = { .outline = o };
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
