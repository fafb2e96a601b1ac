#include "agent/setup/config_tree.h"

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
	if (span_starts(s, syntax == SYNTAX_YAML ? "#" : "//"))
		return strcspn(s.p, "\r\n");
	if (syntax != SYNTAX_YAML && span_starts(s, "/*") &&
	    span_has(span_skip(s, 2), "*/"))
		return span_find(span_skip(s, 2), "*/") + 4;
	return 0;
}

size_t config_tree_skip_space(const struct config_tree *tree, size_t at)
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
	if (node->anchor)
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
 * A parser of JSON and JSON5. json-c gives no offsets, and accepts more than
 * harnesses do.
 */
struct json_scanner {
	const struct config_tree *tree;
	const char *text; /* ends in its only NUL */
	size_t at;
	bool json5;
};

/* Moves to the next token, and returns its first byte. */
static char peek(struct json_scanner *s)
{
	s->at = config_tree_skip_space(s->tree, s->at);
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

static bool starts_string(const struct json_scanner *s, char c)
{
	return c == '"' || (s->json5 && c == '\'');
}

/* Moves past one character of a JSON5 string, and adds it as JSON has it. */
static void respell(struct json_scanner *s, struct buf *json)
{
	bool escaped = s->text[s->at] == '\\' && s->text[s->at + 1];
	char c = s->text[s->at + escaped];

	s->at += 1 + (size_t)escaped;
	if (escaped && is_one_of(c, "\r\n"))
		s->at += c == '\r' && s->text[s->at] == '\n';
	else if (escaped && is_one_of(c, "xv0"))
		buf_adds(json, c == 'x'	  ? "\\u00"
			       : c == 'v' ? "\\u000b"
					  : "\\u0000");
	else if (is_one_of(c, escaped ? "\"\\bfnrtu" : "\"\\"))
		buf_addf(json, "\\%c", c);
	else if ((unsigned char)c < ' ')
		buf_addf(json, "\\u%04x", (unsigned)c);
	else
		buf_addc(json, c);
}

/* Moves past a string, and adds it in JSON. False if it is not closed. */
static bool scan_string(struct json_scanner *s, struct buf *json)
{
	char quote = s->text[s->at++];

	buf_addc(json, '"');
	for (char c; (c = s->text[s->at]) != quote;) {
		size_t n = c == '\\' ? 2 : 1;

		if (s->json5 ? !c || is_one_of(c, "\r\n")
			     : (unsigned char)s->text[s->at + n - 1] < ' ')
			return false;
		if (s->json5) {
			respell(s, json);
		} else {
			buf_add(json, (struct span){ s->text + s->at, n });
			s->at += n;
		}
	}
	s->at++;
	buf_addc(json, '"');
	return true;
}

static int read_string(struct json_scanner *s, char **text)
{
	struct buf wrapped = { 0 };
	size_t start = s->at;
	json_object *decoded;

	buf_adds(&wrapped, "{\"s\":");
	if (!scan_string(s, &wrapped)) {
		buf_release(&wrapped);
		return config_tree_fault(s->tree, start,
					 "a string is not closed, or holds a "
					 "control character");
	}
	buf_addc(&wrapped, '}');
	decoded = json_parse(buf_span(&wrapped), NULL);
	str_set(text, json_str(decoded, "s"));
	json_object_put(decoded);
	buf_release(&wrapped);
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

/* JSON5's numbers are those of strtod(3), near enough to leave them alone. */
static size_t json5_number_length(const char *start)
{
	char *end;

	(void)strtod(start, &end);
	return (size_t)(end - start);
}

static int read_word(struct json_scanner *s, struct yaml *node)
{
	struct span word = { s->text + s->at, 0 };

	while (is_alpha(word.p[word.n]))
		word.n++;
	if (!span_in(word, "true false null"))
		word.n = s->json5 ? json5_number_length(word.p)
				  : number_length(word.p);
	if (!word.n)
		return expected(s, "a value");
	node->type = span_is(word, "null") ? YAML_NULL : YAML_TEXT;
	node->text = span_dup(word);
	s->at += word.n;
	return 0;
}

static int read_key(struct json_scanner *s, char **key)
{
	struct span name = { 0 };

	if (starts_string(s, peek(s)))
		return read_string(s, key);
	name.p = s->text + s->at;
	while (s->json5 && (is_alnum(name.p[name.n]) || name.p[name.n] & 0x80 ||
			    is_one_of(name.p[name.n], "_$")))
		name.n++;
	if (!name.n || is_digit(*name.p))
		return expected(s, s->json5 ? "a name"
					    : "a name in double quotes");
	*key = span_dup(name);
	s->at += name.n;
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
			if (peek(s) == close && s->json5)
				break;
			if (peek(s) == close)
				return config_tree_fault(s->tree, comma,
							 "JSON allows no comma "
							 "after the last item");
		}
		PUSH(node->items, (struct yaml){ .start = s->at });
		item = &node->items.v[node->items.n - 1];
		if (map) {
			if (read_key(s, &item->key) < 0)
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
	} else if (starts_string(s, first)) {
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
	struct json_scanner s = { tree, buf_str(&tree->text), 0,
				  tree->syntax == SYNTAX_JSON5 };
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
	return tree->syntax == SYNTAX_YAML ? parse_yaml(tree)
					   : parse_json(tree);
}

void config_tree_release(struct config_tree *tree)
{
	yaml_release(&tree->root);
	buf_release(&tree->text);
}
