#include "agent/setup/config_edit.h"

#include "scanner/base/error.h"

/* New text, and how to lay it out. */
struct json_writer {
	struct buf out;
	const char *newline; /* NULL to stay on one line */
	struct span margin;  /* starts each line */
	struct span step;    /* follows it once for each level */
};

/* What an edit is meant to do to the tree. */
struct intent {
	const struct yaml *within; /* gains `added`, or loses `removed` */
	json_object *added;
	const struct yaml *removed, *replaced;
};

static bool is_json(const struct yaml *node, json_object *value);

/* Are the node's items, from `at` to the last, just those of `value`? */
static bool has_items(const struct yaml *node, size_t at, json_object *value)
{
	const struct yaml *items = node->items.v;

	if (!json_object_is_type(value, json_type_object)) {
		JSON_EACH (item, value)
			if (at == node->items.n ||
			    !is_json(&items[at++], item.v))
				return false;
		return node->type == YAML_LIST && at == node->items.n;
	}
	JSON_FIELDS (it, value) {
		if (at == node->items.n || !str_eq(items[at].key, it.key) ||
		    !is_json(&items[at++], it.val))
			return false;
	}
	return node->type == YAML_MAP && at == node->items.n;
}

static bool is_json(const struct yaml *node, json_object *value)
{
	if (json_object_is_type(value, json_type_object) ||
	    json_object_is_type(value, json_type_array))
		return has_items(node, 0, value);
	return str_eq(node->text, json_object_get_string(value));
}

/* Does `is` mean what `was` did, but for the edit? */
static bool fulfils(const struct yaml *is, const struct yaml *was,
		    const struct intent *intent)
{
	size_t at = 0;

	if (!str_eq(is->key, was->key))
		return false;
	if (was == intent->replaced)
		return true;
	EACH (item, was->items)
		if (item != intent->removed &&
		    (at == is->items.n ||
		     !fulfils(&is->items.v[at++], item, intent)))
			return false;
	if (was == intent->within && intent->added)
		return has_items(is, at, intent->added);
	/* Without brackets, what has lost its last item is nothing. */
	if (was == intent->within && is->type == YAML_NULL)
		return true;
	return at == is->items.n && is->type == was->type &&
	       str_eq(is->text, was->text);
}

/*
 * Parses the edited text. YAML has more layouts than an edit can allow for, so
 * the result is held against what was meant.
 */
static int finish(struct config_tree *o, struct intent intent)
{
	struct config_tree next = { .file = o->file, .syntax = o->syntax };
	int rc;

	buf_add(&next.text, buf_span(&o->text));
	rc = config_tree_parse(&next);
	if (rc == 0 && !fulfils(&next.root, &o->root, &intent))
		rc = error_invalid(
			"'%s' is laid out so that an edit would change "
			"other settings; edit it by hand",
			o->file);
	config_tree_release(o);
	*o = next;
	return rc;
}

static void put(struct config_tree *o, size_t from, size_t to, struct span text)
{
	struct buf next = { 0 };

	buf_add(&next, span_take(buf_span(&o->text), from));
	buf_add(&next, text);
	buf_add(&next, span_skip(buf_span(&o->text), to));
	buf_release(&o->text);
	o->text = next;
}

static void cut(struct config_tree *o, size_t from, size_t to)
{
	put(o, from, to, span_of(""));
}

/* Moves back over any of these bytes. */
static size_t back_over(const struct config_tree *o, size_t at, const char *set)
{
	while (at && is_one_of(o->text.p[at - 1], set))
		at--;
	return at;
}

static size_t line_start(const struct config_tree *o, size_t at)
{
	while (at && !is_one_of(o->text.p[at - 1], "\r\n"))
		at--;
	return at;
}

/* Where the line that holds `at` ends, short of its LF or CRLF. */
static size_t line_end(const struct config_tree *o, size_t at)
{
	const char *text = buf_str(&o->text);

	if (at && text[at] == '\n' && text[at - 1] == '\r')
		return at - 1;
	return at + strcspn(text + at, "\r\n");
}

/* Moves back over the line end before `at`, if there is one. */
static size_t before_break(const struct config_tree *o, size_t at)
{
	return at && line_start(o, at) == at ? line_end(o, at - 1) : at;
}

static bool starts_line(const struct config_tree *o, size_t at)
{
	return back_over(o, at, " \t") == line_start(o, at);
}

static struct span indentation(const struct config_tree *o, size_t at)
{
	const char *line = buf_str(&o->text) + line_start(o, at);

	return (struct span){ line, strspn(line, " \t") };
}

static struct json_writer pen_for(const struct config_tree *o)
{
	struct json_writer pen = { .newline = "\n", .step = span_of("  ") };
	const char *text = buf_str(&o->text), *end = strpbrk(text, "\r\n");
	const struct yaml *first = o->root.items.v;

	if (end && *end == '\r')
		pen.newline = end[1] == '\n' ? "\r\n" : "\r";
	if (o->root.bracketed && first && indentation(o, first->start).n)
		pen.step = indentation(o, first->start);
	return pen;
}

static void write_break(struct json_writer *pen, int level)
{
	if (!pen->newline)
		return;
	buf_adds(&pen->out, pen->newline);
	buf_add(&pen->out, pen->margin);
	while (level-- > 0)
		buf_add(&pen->out, pen->step);
}

static void write_json(struct json_writer *pen, json_object *value, int level);

static void write_json_items(struct json_writer *pen, json_object *value,
			     int level)
{
	const char *comma = "";

	JSON_EACH (item, value) {
		buf_adds(&pen->out, item.i ? "," : "");
		write_break(pen, level);
		write_json(pen, item.v, level);
	}
	JSON_FIELDS (it, value) {
		buf_adds(&pen->out, comma);
		comma = pen->newline ? "," : ", ";
		write_break(pen, level);
		buf_addf(&pen->out, "\"%s\": ", it.key);
		write_json(pen, it.val, level);
	}
}

static void write_json(struct json_writer *pen, json_object *value, int level)
{
	bool map = json_object_is_type(value, json_type_object);

	if (!map && !json_count(value)) {
		buf_add(&pen->out, json_dump(value));
		return;
	}
	buf_addc(&pen->out, map ? '{' : '[');
	write_json_items(pen, value, level + 1);
	write_break(pen, level);
	buf_addc(&pen->out, map ? '}' : ']');
}

/* Each item goes on a new line, but for the first after a dash. */
static void write_yaml(struct json_writer *pen, json_object *value, int level,
		       bool dashed)
{
	JSON_EACH (item, value) {
		write_break(pen, level);
		buf_adds(&pen->out, "- ");
		write_yaml(pen, item.v, level + 1, true);
	}
	if (json_object_is_type(value, json_type_string))
		buf_addf(&pen->out, "%s%s", dashed ? "" : " ",
			 json_dump(value).p);
	if (!json_object_is_type(value, json_type_object))
		return;
	JSON_FIELDS (it, value) {
		if (!dashed)
			write_break(pen, level);
		dashed = false;
		buf_addf(&pen->out, "%s:", it.key);
		write_yaml(pen, it.val, level + 1, false);
	}
}

/* Fills a file that has at most comments. */
static void append_first(struct config_tree *o, struct json_writer *pen,
			 json_object *more)
{
	size_t at = o->root.value, skip = 0;

	if (o->syntax == SYNTAX_JSON) {
		write_break(pen, 0);
		write_json(pen, more, 0);
	} else {
		write_yaml(pen, more, 0, false);
	}
	buf_adds(&pen->out, pen->newline);
	if (line_start(o, at) == at)
		skip = strlen(pen->newline);
	put(o, at, o->root.end, span_skip(buf_span(&pen->out), skip));
}

/* After the last item's comments, which belong to it. */
static void append_bracketed(struct config_tree *o, struct json_writer *pen,
			     const struct yaml *to, json_object *more)
{
	const struct yaml *last =
		to->items.n ? &to->items.v[to->items.n - 1] : NULL;
	size_t close = to->end - 1, at = back_over(o, close, " \t\r\n");
	bool comma = last && o->text.p[config_tree_skip(o, last->end)] != ',';

	if (!starts_line(o, close) &&
	    (last || o->syntax == SYNTAX_YAML ||
	     (to != &o->root && !starts_line(o, to->start)))) {
		pen->newline = NULL;
		buf_adds(&pen->out, last ? " " : "");
	}
	if (last && starts_line(o, last->start)) {
		pen->margin = indentation(o, last->start);
		write_json_items(pen, more, 0);
	} else {
		pen->margin = indentation(o, to->start);
		write_json_items(pen, more, 1);
	}
	if (starts_line(o, close))
		at = line_end(o, at);
	else
		write_break(pen, 0);
	put(o, at, at, buf_span(&pen->out));
	if (comma)
		put(o, last->end, last->end, span_of(","));
}

/* Where `to` is empty, its "null", "{}" or "[]" gives way to the new lines. */
static void append_indented(struct config_tree *o, struct json_writer *pen,
			    const struct yaml *to, json_object *more)
{
	size_t at = line_end(o, to->end - 1);
	bool empty = !to->items.n;

	pen->margin = indentation(o, empty ? to->start : to->value);
	write_yaml(pen, more, empty, false);
	put(o, at, at, buf_span(&pen->out));
	if (empty)
		cut(o, back_over(o, to->value, " \t"), to->end);
}

static bool has_comment(const struct config_tree *o, const struct yaml *empty)
{
	return back_over(o, empty->end - 1, " \t\r\n") > empty->value + 1;
}

/* A line end after a YAML block scalar would become node of its value. */
static bool ends_in_open_block(const struct config_tree *o,
			       const struct yaml *p)
{
	while (p->items.n)
		p = &p->items.v[p->items.n - 1];
	return p->end == o->text.n && line_start(o, p->end) != p->end &&
	       is_one_of(buf_str(&o->text)[p->value], "|>");
}

int config_edit_append(struct config_tree *o, const struct yaml *parent,
		       const struct yaml *to, json_object *more)
{
	struct json_writer pen = pen_for(o);
	bool in_brackets = !parent || parent->bracketed;

	if (ends_in_open_block(o, to))
		return error_invalid(
			"'%s' ends in a block of text with no final "
			"newline; add one, and try again",
			o->file);
	if (to->type == YAML_NULL && !parent) {
		append_first(o, &pen, more);
	} else if (to->type == YAML_NULL && in_brackets) {
		pen.newline = NULL;
		write_json(&pen, more, 0);
		put(o, to->value, to->end, buf_span(&pen.out));
	} else if (to->bracketed &&
		   (in_brackets || to->items.n || has_comment(o, to))) {
		append_bracketed(o, &pen, to, more);
	} else {
		append_indented(o, &pen, to, more);
	}
	buf_release(&pen.out);
	return finish(o, (struct intent){ .within = to, .added = more });
}

/* In YAML, a '#' that came to touch a value would become node of it. */
static void cut_comma(struct config_tree *o, size_t at)
{
	put(o, at, at + 1, span_of(o->text.p[at + 1] == '#' ? " " : ""));
}

static void remove_bracketed(struct config_tree *o, const struct yaml *from,
			     const struct yaml *item)
{
	size_t start = back_over(o, item->start, " \t");
	size_t comma = config_tree_skip(o, item->end);
	bool last = o->text.p[comma] != ',';

	/* The line before may end in a comment, which must not swallow more. */
	if (back_over(o, line_end(o, item->end), " \t") <=
	    (last || comma > item->end ? item->end : comma + 1))
		start = before_break(o, start);
	if (!last)
		cut_comma(o, comma);
	cut(o, start, item->end);
	if (last && item > from->items.v)
		cut_comma(o, config_tree_skip(o, item[-1].end));
}

static void remove_indented(struct config_tree *o, const struct yaml *item)
{
	size_t first =
		item->key ? item->start : back_over(o, item->start, " \t\r\n");
	size_t start = line_start(o, first), end = line_end(o, item->end - 1);

	if (start)
		start = before_break(o, start);
	else
		end += strspn(o->text.p + end, "\r\n");
	cut(o, start, end);
}

int config_edit_remove(struct config_tree *o, const struct yaml *from,
		       const struct yaml *item)
{
	if (from->bracketed)
		remove_bracketed(o, from, item);
	else
		remove_indented(o, item);
	return finish(o, (struct intent){ .within = from, .removed = item });
}

int config_edit_replace(struct config_tree *o, const struct yaml *node,
			struct span text)
{
	put(o, node->value, node->end, text);
	/* Where there was no value, there may be no space after the colon. */
	if (node->value == node->end && text.n)
		put(o, node->value, node->value, span_of(" "));
	return finish(o, (struct intent){ .replaced = node });
}
