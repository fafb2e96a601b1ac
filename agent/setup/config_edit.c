#include "agent/setup/config_edit.h"

#include "scanner/base/error.h"
#include "scanner/base/utf8.h"

int config_tree_fault(const struct config_tree *tree, size_t at,
		      const char *fmt, ...)
{
	char message[512];
	size_t line = 1;
	va_list ap;

	for (size_t i = 0; i < at && i + 1 < tree->text.n; i++)
		line += tree->text.p[i] == '\n';
	va_start(ap, fmt);
	vsnprintf(message, sizeof(message), fmt, ap);
	va_end(ap);
	return error_invalid("%s:%zu: %s", tree->file, line, message);
}

/* The length of the comment that starts `s`; 0 for none or an unclosed one. */
static size_t comment_length(enum config_syntax syntax, struct span s)
{
	if (span_starts(s, syntax == SYNTAX_JSON ? "//" : "#"))
		return strcspn(s.p, "\r\n");
	if (syntax == SYNTAX_JSON && span_starts(s, "/*") &&
	    span_has(span_skip(s, 2), "*/"))
		return span_find(span_skip(s, 2), "*/") + 4;
	return 0;
}

/* The first offset from `at` that is neither space nor a comment. */
static size_t skip_space(const struct config_tree *tree, size_t at)
{
	for (size_t n = 1; n; at += n) {
		struct span rest = span_skip(buf_span(&tree->text), at);

		n = rest.n && is_one_of(*rest.p, " \t\r\n")
			    ? 1
			    : comment_length(tree->syntax, rest);
	}
	return at;
}

/* Gives a node that is unsafe to edit a type that no edit accepts. */
static int mark_uneditable(const struct config_tree *tree, struct yaml *node)
{
	if (node->complex_key)
		return config_tree_fault(tree, node->start,
					 "a key must be plain text");
	if (node->anchored)
		node->type = YAML_ALIAS;
	if (node->key_only)
		node->type = YAML_TEXT;
	EACH (item, node->items)
		if (mark_uneditable(tree, item) < 0)
			return -1;
	return 0;
}

static int parse_yaml(struct config_tree *tree)
{
	struct yaml_syntax_error e;
	struct yaml documents;
	int rc = 0;

	tree->root.value = tree->root.end = tree->text.n;
	if (!yaml_read(&documents, buf_span(&tree->text), &e))
		rc = config_tree_fault(tree, e.offset, "%s", e.advice);
	else if (documents.items.n > 1)
		rc = config_tree_fault(tree, documents.items.v[1].start,
				       "a second document starts here");
	else if (documents.items.n)
		tree->root = documents.items.v[--documents.items.n];
	tree->root.start = tree->root.value;
	yaml_release(&documents);
	return rc < 0 ? -1 : mark_uneditable(tree, &tree->root);
}

/*
 * A JSON parser. json-c gives no offsets, and accepts more than harnesses do.
 */
struct json_scanner {
	const struct config_tree *tree;
	const char *text; /* ends in its only NUL */
	size_t at;
};

/* Moves to the next token, and returns its first byte. */
static char peek(struct json_scanner *s)
{
	s->at = skip_space(s->tree, s->at);
	return s->text[s->at];
}

static int expected(const struct json_scanner *s, const char *what)
{
	struct span rest = span_of(s->text + s->at);
	int32_t c;
	int n;

	if (!rest.n)
		return config_tree_fault(
			s->tree, s->at, "expected %s, but the file ends", what);
	n = (int)utf8_next(rest, &c);
	if (c >= 0x80)
		return config_tree_fault(s->tree, s->at,
					 "expected %s, not U+%04X", what,
					 (unsigned)c);
	return config_tree_fault(s->tree, s->at, "expected %s, not '%.*s'",
				 what, n, rest.p);
}

static int read_string(struct json_scanner *s, char **text)
{
	size_t start = s->at++;
	json_object *decoded;
	char *wrapped;

	for (; s->text[s->at] != '"'; s->at++) {
		s->at += s->text[s->at] == '\\';
		if ((unsigned char)s->text[s->at] < ' ')
			return config_tree_fault(
				s->tree, start,
				"a string is not closed, or holds "
				"a control character");
	}
	s->at++;
	wrapped =
		xformat("{\"s\":%.*s}", (int)(s->at - start), s->text + start);
	decoded = json_parse(span_of(wrapped), NULL);
	str_set(text, json_str(decoded, "s"));
	json_object_put(decoded);
	free(wrapped);
	return *text ? 0
		     : config_tree_fault(s->tree, start,
					 "a string has a bad '\\' escape");
}

/* Moves past digits. Returns false if there are none. */
static bool skip_digits(const char **p)
{
	size_t n = strspn(*p, "0123456789");

	*p += n;
	return n;
}

/* 0 if no number starts here. */
static size_t number_length(const char *start)
{
	const char *p = start + (*start == '-');

	if (*p == '0')
		p++;
	else if (!skip_digits(&p))
		return 0;
	if (*p == '.') {
		p++;
		if (!skip_digits(&p))
			return 0;
	}
	if (is_one_of(*p, "eE")) {
		p += 1 + is_one_of(p[1], "+-");
		if (!skip_digits(&p))
			return 0;
	}
	return (size_t)(p - start);
}

static int read_word(struct json_scanner *s, struct yaml *node)
{
	struct span word = { s->text + s->at, 0 };

	while (is_alpha(word.p[word.n]))
		word.n++;
	if (!span_in(word, "true false null"))
		word.n = number_length(word.p);
	if (!word.n)
		return expected(s, "a value");
	node->type = span_is(word, "null") ? YAML_NULL : YAML_TEXT;
	node->text = span_dup(word);
	s->at += word.n;
	return 0;
}

static int read_value(struct json_scanner *s, struct yaml *node, int depth);

static int read_items(struct json_scanner *s, struct yaml *node, int depth)
{
	bool map = node->type == YAML_MAP;
	char close = map ? '}' : ']';

	if (depth >= YAML_DEPTH_MAX)
		return config_tree_fault(s->tree, s->at,
					 "nested more than %d levels deep",
					 YAML_DEPTH_MAX);
	for (s->at++; peek(s) != close;) {
		struct yaml *item;

		if (node->items.n) {
			size_t comma = s->at;

			if (peek(s) != ',')
				return expected(s, map ? "',' or '}'"
						       : "',' or ']'");
			s->at++;
			if (peek(s) == close)
				return config_tree_fault(s->tree, comma,
							 "JSON allows no comma "
							 "after the last item");
		}
		PUSH(node->items, (struct yaml){ .start = s->at });
		item = &node->items.v[node->items.n - 1];
		if (map) {
			if (peek(s) != '"')
				return expected(s, "a name in double quotes");
			if (read_string(s, &item->key) < 0)
				return -1;
			if (peek(s) != ':')
				return expected(s, "':'");
			s->at++;
		}
		if (read_value(s, item, depth + 1) < 0)
			return -1;
	}
	s->at++;
	return 0;
}

static int read_value(struct json_scanner *s, struct yaml *node, int depth)
{
	char first = peek(s);
	int rc;

	node->value = s->at;
	if (first == '{' || first == '[') {
		node->type = first == '{' ? YAML_MAP : YAML_LIST;
		node->bracketed = true;
		rc = read_items(s, node, depth);
	} else if (first == '"') {
		node->type = YAML_TEXT;
		rc = read_string(s, &node->text);
	} else {
		rc = read_word(s, node);
	}
	node->end = s->at;
	return rc;
}

static int parse_json(struct config_tree *tree)
{
	struct json_scanner s = { tree, buf_str(&tree->text), 0 };
	char first = peek(&s);

	tree->root.start = tree->root.value = tree->root.end = s.at;
	if (!first)
		return 0;
	if (first != '{')
		return expected(&s, "'{'");
	if (read_value(&s, &tree->root, 0) < 0)
		return -1;
	return peek(&s) ? expected(&s, "the end of the file") : 0;
}

int config_tree_parse(struct config_tree *tree)
{
	struct span text = buf_span(&tree->text);

	yaml_release(&tree->root);
	if (utf16_bom_encoding(text) || strlen(buf_str(&tree->text)) < text.n)
		return config_tree_fault(
			tree, 0,
			"this is UTF-16, or not text; save the "
			"file as UTF-8");
	return tree->syntax == SYNTAX_JSON ? parse_json(tree)
					   : parse_yaml(tree);
}

void config_tree_release(struct config_tree *tree)
{
	yaml_release(&tree->root);
	buf_release(&tree->text);
}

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

	if (tree->syntax == SYNTAX_JSON) {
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
	bool comma = last && tree->text.p[skip_space(tree, last->end)] != ',';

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
	size_t comma = skip_space(tree, item->end);
	bool last = tree->text.p[comma] != ',';

	/* The line before may end in a comment, which must not swallow more. */
	if (back_over(tree, line_end(tree, item->end), " \t") <=
	    (last || comma > item->end ? item->end : comma + 1))
		start = before_break(tree, start);
	if (!last)
		cut_comma(tree, comma);
	cut(tree, start, item->end);
	if (last && item > from->items.v)
		cut_comma(tree, skip_space(tree, item[-1].end));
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
