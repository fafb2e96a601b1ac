#include "agent/setup/config_edit.h"

#include "scanner/base/error.h"

/* New text, and how to lay it out. */
struct config_writer {
	struct buf out;
	const char *newline; /* NULL to stay on one line */
	struct span margin;  /* starts each line */
	struct span step;    /* follows the margin once for each level */
};

/* What an edit is meant to do to the tree. */
struct expected_change {
	const struct yaml *within; /* gains `added`, or loses `removed` */
	json_object *added;
	const struct yaml *removed, *replaced;
};

static bool equals_json(const struct yaml *node, json_object *value);

/* Are the node's items, from `at` to the last, just those of `value`? */
static bool has_items(const struct yaml *node, size_t at, json_object *value)
{
	const struct yaml *items = node->items.v;

	if (!json_object_is_type(value, json_type_object)) {
		JSON_EACH (item, value)
			if (at == node->items.n ||
			    !equals_json(&items[at++], item.v))
				return false;
		return node->type == YAML_LIST && at == node->items.n;
	}
	JSON_FIELDS (it, value) {
		if (at == node->items.n || !str_eq(items[at].key, it.key) ||
		    !equals_json(&items[at++], it.val))
			return false;
	}
	return node->type == YAML_MAP && at == node->items.n;
}

static bool equals_json(const struct yaml *node, json_object *value)
{
	if (json_object_is_type(value, json_type_object) ||
	    json_object_is_type(value, json_type_array))
		return has_items(node, 0, value);
	return str_eq(node->text, json_object_get_string(value));
}

/* Does `after` mean what `before` did, but for the expected change? */
static bool has_only_change(const struct yaml *after, const struct yaml *before,
			    const struct expected_change *change)
{
	size_t at = 0;

	if (!str_eq(after->key, before->key))
		return false;
	if (before == change->replaced)
		return true;
	EACH (item, before->items)
		if (item != change->removed &&
		    (at == after->items.n ||
		     !has_only_change(&after->items.v[at++], item, change)))
			return false;
	if (before == change->within && change->added)
		return has_items(after, at, change->added);
	/* A YAML map or list without brackets is null once it is empty. */
	if (before == change->within && after->type == YAML_NULL)
		return true;
	return at == after->items.n && after->type == before->type &&
	       str_eq(after->text, before->text);
}

/*
 * Parses the edited text. YAML has more layouts than an edit can allow for, so
 * the new tree is checked against the expected change.
 */
static int reparse(struct config_tree *tree, struct expected_change change)
{
	struct config_tree next = { .file = tree->file,
				    .syntax = tree->syntax };
	int rc;

	buf_add(&next.text, buf_span(&tree->text));
	rc = config_tree_parse(&next);
	if (rc == 0 && !has_only_change(&next.root, &tree->root, &change))
		rc = error_invalid(
			"'%s' is laid out so that an edit would change "
			"other settings; edit it by hand",
			tree->file);
	config_tree_release(tree);
	*tree = next;
	return rc;
}

static void splice(struct config_tree *tree, size_t from, size_t to,
		   struct span text)
{
	struct buf next = { 0 };

	buf_add(&next, span_take(buf_span(&tree->text), from));
	buf_add(&next, text);
	buf_add(&next, span_skip(buf_span(&tree->text), to));
	buf_release(&tree->text);
	tree->text = next;
}

static void cut(struct config_tree *tree, size_t from, size_t to)
{
	splice(tree, from, to, span_of(""));
}

/* Moves back from `at` over any bytes in `set`. */
static size_t back_over(const struct config_tree *tree, size_t at,
			const char *set)
{
	while (at && is_one_of(tree->text.p[at - 1], set))
		at--;
	return at;
}

static size_t line_start(const struct config_tree *tree, size_t at)
{
	while (at && !is_one_of(tree->text.p[at - 1], "\r\n"))
		at--;
	return at;
}

/* Where the line that holds `at` ends, short of its LF or CRLF. */
static size_t line_end(const struct config_tree *tree, size_t at)
{
	const char *text = buf_str(&tree->text);

	if (at && text[at] == '\n' && text[at - 1] == '\r')
		return at - 1;
	return at + strcspn(text + at, "\r\n");
}

/* Moves back over the line end before `at`, if there is one. */
static size_t before_break(const struct config_tree *tree, size_t at)
{
	return at && line_start(tree, at) == at ? line_end(tree, at - 1) : at;
}

static bool starts_line(const struct config_tree *tree, size_t at)
{
	return back_over(tree, at, " \t") == line_start(tree, at);
}

static struct span indentation(const struct config_tree *tree, size_t at)
{
	const char *line = buf_str(&tree->text) + line_start(tree, at);

	return (struct span){ line, strspn(line, " \t") };
}

static struct config_writer writer_for(const struct config_tree *tree)
{
	struct config_writer w = { .newline = "\n", .step = span_of("  ") };
	const char *text = buf_str(&tree->text), *end = strpbrk(text, "\r\n");
	const struct yaml *first = tree->root.items.v;

	if (end && *end == '\r')
		w.newline = end[1] == '\n' ? "\r\n" : "\r";
	if (tree->root.bracketed && first && indentation(tree, first->start).n)
		w.step = indentation(tree, first->start);
	return w;
}

static void write_break(struct config_writer *w, int level)
{
	if (!w->newline)
		return;
	buf_adds(&w->out, w->newline);
	buf_add(&w->out, w->margin);
	while (level-- > 0)
		buf_add(&w->out, w->step);
}

static void write_json(struct config_writer *w, json_object *value, int level);

static void write_json_items(struct config_writer *w, json_object *value,
			     int level)
{
	const char *comma = "";

	JSON_EACH (item, value) {
		buf_adds(&w->out, item.i ? "," : "");
		write_break(w, level);
		write_json(w, item.v, level);
	}
	JSON_FIELDS (it, value) {
		buf_adds(&w->out, comma);
		comma = w->newline ? "," : ", ";
		write_break(w, level);
		buf_addf(&w->out, "\"%s\": ", it.key);
		write_json(w, it.val, level);
	}
}

static void write_json(struct config_writer *w, json_object *value, int level)
{
	bool map = json_object_is_type(value, json_type_object);

	if (!map && !json_count(value)) {
		buf_add(&w->out, json_dump(value));
		return;
	}
	buf_addc(&w->out, map ? '{' : '[');
	write_json_items(w, value, level + 1);
	write_break(w, level);
	buf_addc(&w->out, map ? '}' : ']');
}

/* Each item goes on a new line, but for the first after a dash. */
static void write_yaml(struct config_writer *w, json_object *value, int level,
		       bool dashed)
{
	JSON_EACH (item, value) {
		write_break(w, level);
		buf_adds(&w->out, "- ");
		write_yaml(w, item.v, level + 1, true);
	}
	if (json_object_is_type(value, json_type_string))
		buf_addf(&w->out, "%s%s", dashed ? "" : " ",
			 json_dump(value).p);
	if (!json_object_is_type(value, json_type_object))
		return;
	JSON_FIELDS (it, value) {
		if (!dashed)
			write_break(w, level);
		dashed = false;
		buf_addf(&w->out, "%s:", it.key);
		write_yaml(w, it.val, level + 1, false);
	}
}

/* Fills a file that has at most comments. */
static void append_first(struct config_tree *tree, struct config_writer *w,
			 json_object *more)
{
	size_t at = tree->root.value, skip = 0;

	if (tree->syntax != SYNTAX_YAML) {
		write_break(w, 0);
		write_json(w, more, 0);
	} else {
		write_yaml(w, more, 0, false);
	}
	buf_adds(&w->out, w->newline);
	if (line_start(tree, at) == at)
		skip = strlen(w->newline);
	splice(tree, at, tree->root.end, span_skip(buf_span(&w->out), skip));
}

/* Appends after the last item and after that item's comments. */
static void append_bracketed(struct config_tree *tree, struct config_writer *w,
			     const struct yaml *to, json_object *more)
{
	const struct yaml *last =
		to->items.n ? &to->items.v[to->items.n - 1] : NULL;
	size_t close = to->end - 1, at = back_over(tree, close, " \t\r\n");
	bool comma =
		last &&
		tree->text.p[config_tree_skip_space(tree, last->end)] != ',';

	if (!starts_line(tree, close) &&
	    (last || tree->syntax == SYNTAX_YAML ||
	     (to != &tree->root && !starts_line(tree, to->start)))) {
		w->newline = NULL;
		buf_adds(&w->out, last ? " " : "");
	}
	if (last && starts_line(tree, last->start)) {
		w->margin = indentation(tree, last->start);
		write_json_items(w, more, 0);
	} else {
		w->margin = indentation(tree, to->start);
		write_json_items(w, more, 1);
	}
	/* Removing the new items must leave the comma that was there. */
	if (last && !comma && tree->syntax == SYNTAX_JSON5)
		buf_addc(&w->out, ',');
	if (starts_line(tree, close))
		at = line_end(tree, at);
	else
		write_break(w, 0);
	splice(tree, at, at, buf_span(&w->out));
	if (comma)
		splice(tree, last->end, last->end, span_of(","));
}

/* Where `to` is empty, its "null", "{}" or "[]" gives way to the new lines. */
static void append_indented(struct config_tree *tree, struct config_writer *w,
			    const struct yaml *to, json_object *more)
{
	size_t at = line_end(tree, to->end - 1);
	bool empty = !to->items.n;

	w->margin = indentation(tree, empty ? to->start : to->value);
	write_yaml(w, more, empty, false);
	splice(tree, at, at, buf_span(&w->out));
	if (empty)
		cut(tree, back_over(tree, to->value, " \t"), to->end);
}

int config_edit_append(struct config_tree *tree, const struct yaml *parent,
		       const struct yaml *to, json_object *more)
{
	struct config_writer w = writer_for(tree);
	bool in_brackets = !parent || parent->bracketed;
	const struct yaml *last = to;

	/* A line end added after a block scalar would join its value. */
	while (last->items.n)
		last = &last->items.v[last->items.n - 1];
	if (last->end == tree->text.n &&
	    line_start(tree, last->end) != last->end &&
	    is_one_of(buf_str(&tree->text)[last->value], "|>"))
		return error_invalid(
			"'%s' ends in a block of text with no final "
			"newline; add one, and try again",
			tree->file);
	if (to->type == YAML_NULL && !parent) {
		append_first(tree, &w, more);
	} else if (to->type == YAML_NULL && in_brackets) {
		w.newline = NULL;
		write_json(&w, more, 0);
		splice(tree, to->value, to->end, buf_span(&w.out));
	} else if (to->bracketed &&
		   (in_brackets || to->items.n ||
		    back_over(tree, to->end - 1, " \t\r\n") > to->value + 1)) {
		/* Even empty brackets stay, if they hold a comment. */
		append_bracketed(tree, &w, to, more);
	} else {
		append_indented(tree, &w, to, more);
	}
	buf_release(&w.out);
	return reparse(tree,
		       (struct expected_change){ .within = to, .added = more });
}

/* In YAML, a '#' that came to touch a value would become part of the value. */
static void cut_comma(struct config_tree *tree, size_t at)
{
	splice(tree, at, at + 1,
	       span_of(tree->text.p[at + 1] == '#' ? " " : ""));
}

static void remove_bracketed(struct config_tree *tree, const struct yaml *from,
			     const struct yaml *item)
{
	size_t start = back_over(tree, item->start, " \t");
	size_t comma = config_tree_skip_space(tree, item->end);
	bool last = tree->text.p[comma] != ',';

	/* The line before may end in a comment, which must not swallow more. */
	if (back_over(tree, line_end(tree, item->end), " \t") <=
	    (last || comma > item->end ? item->end : comma + 1))
		start = before_break(tree, start);
	if (!last)
		cut_comma(tree, comma);
	cut(tree, start, item->end);
	if (last && item > from->items.v)
		cut_comma(tree, config_tree_skip_space(tree, item[-1].end));
}

static void remove_indented(struct config_tree *tree, const struct yaml *item)
{
	size_t first = item->key ? item->start
				 : back_over(tree, item->start, " \t\r\n");
	size_t start = line_start(tree, first),
	       end = line_end(tree, item->end - 1);

	if (start)
		start = before_break(tree, start);
	else
		end += strspn(tree->text.p + end, "\r\n");
	cut(tree, start, end);
}

int config_edit_remove(struct config_tree *tree, const struct yaml *from,
		       const struct yaml *item)
{
	if (from->bracketed)
		remove_bracketed(tree, from, item);
	else
		remove_indented(tree, item);
	return reparse(tree, (struct expected_change){ .within = from,
						       .removed = item });
}

int config_edit_replace(struct config_tree *tree, const struct yaml *node,
			struct span text)
{
	splice(tree, node->value, node->end, text);
	/* Where there was no value, there may be no space after the colon. */
	if (node->value == node->end && text.n)
		splice(tree, node->value, node->value, span_of(" "));
	return reparse(tree, (struct expected_change){ .replaced = node });
}
