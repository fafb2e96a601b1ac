/* json-c tells no offsets, and accepts more than the harnesses do. */
#include "agent/setup/config_tree.h"
#include "scanner/base/json.h"
#include "scanner/base/utf8.h"

struct json_scanner {
	const struct config_tree *config_tree;
	const char *text; /* ends in its only NUL */
	size_t at;
};

/* Moves to the next token, and returns its first byte. */
static char peek(struct json_scanner *r)
{
	r->at = config_tree_skip(r->config_tree, r->at);
	return r->text[r->at];
}

static int expected(const struct json_scanner *r, const char *what)
{
	struct span rest = span_of(r->text + r->at);
	int32_t c;
	int n;

	if (!rest.n)
		return config_tree_fault(r->config_tree, r->at,
					 "expected %s, but the file ends",
					 what);
	n = (int)utf8_next(rest, &c);
	if (c >= 0x80)
		return config_tree_fault(r->config_tree, r->at,
					 "expected %s, not U+%04X", what,
					 (unsigned)c);
	return config_tree_fault(r->config_tree, r->at,
				 "expected %s, not '%.*s'", what, n, rest.p);
}

static int read_string(struct json_scanner *r, char **text)
{
	size_t start = r->at++;
	json_object *decoded;
	char *wrapped;

	for (; r->text[r->at] != '"'; r->at++) {
		r->at += r->text[r->at] == '\\';
		if ((unsigned char)r->text[r->at] < ' ')
			return config_tree_fault(
				r->config_tree, start,
				"a string is not closed, or holds "
				"a control character");
	}
	r->at++;
	wrapped =
		xformat("{\"s\":%.*s}", (int)(r->at - start), r->text + start);
	decoded = json_parse(span_of(wrapped), NULL);
	str_set(text, json_str(decoded, "s"));
	json_object_put(decoded);
	free(wrapped);
	return *text ? 0
		     : config_tree_fault(r->config_tree, start,
					 "a string has a bad '\\' escape");
}

/* Moves past digits, of which there must be one. */
static bool digits(const char **p)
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
	else if (!digits(&p))
		return 0;
	if (*p == '.') {
		p++;
		if (!digits(&p))
			return 0;
	}
	if (is_one_of(*p, "eE")) {
		p += 1 + is_one_of(p[1], "+-");
		if (!digits(&p))
			return 0;
	}
	return (size_t)(p - start);
}

static int read_word(struct json_scanner *r, struct yaml *node)
{
	struct span word = { r->text + r->at, 0 };

	while (is_alpha(word.p[word.n]))
		word.n++;
	if (!span_in(word, "true false null"))
		word.n = number_length(word.p);
	if (!word.n)
		return expected(r, "a value");
	node->type = span_is(word, "null") ? YAML_NULL : YAML_TEXT;
	node->text = span_dup(word);
	r->at += word.n;
	return 0;
}

static int read_key(struct json_scanner *r, struct yaml *item)
{
	if (peek(r) != '"')
		return expected(r, "a name in double quotes");
	if (read_string(r, &item->key) < 0)
		return -1;
	if (peek(r) != ':')
		return expected(r, "':'");
	r->at++;
	return 0;
}

static int read_value(struct json_scanner *r, struct yaml *node, int depth);

static int read_items(struct json_scanner *r, struct yaml *node, int depth)
{
	bool map = node->type == YAML_MAP;
	char close = map ? '}' : ']';

	if (depth >= YAML_DEPTH_MAX)
		return config_tree_fault(r->config_tree, r->at,
					 "nested more than %d levels deep",
					 YAML_DEPTH_MAX);
	for (r->at++; peek(r) != close;) {
		struct yaml *item;

		if (node->items.n) {
			size_t comma = r->at;

			if (peek(r) != ',')
				return expected(r, map ? "',' or '}'"
						       : "',' or ']'");
			r->at++;
			if (peek(r) == close)
				return config_tree_fault(r->config_tree, comma,
							 "JSON allows no comma "
							 "after the last item");
		}
		PUSH(node->items, (struct yaml){ .start = r->at });
		item = &node->items.v[node->items.n - 1];
		if ((map && read_key(r, item) < 0) ||
		    read_value(r, item, depth + 1) < 0)
			return -1;
	}
	r->at++;
	return 0;
}

static int read_value(struct json_scanner *r, struct yaml *node, int depth)
{
	char first = peek(r);
	int rc;

	node->value = r->at;
	if (first == '{' || first == '[') {
		node->type = first == '{' ? YAML_MAP : YAML_LIST;
		node->bracketed = true;
		rc = read_items(r, node, depth);
	} else if (first == '"') {
		node->type = YAML_TEXT;
		rc = read_string(r, &node->text);
	} else {
		rc = read_word(r, node);
	}
	node->end = r->at;
	return rc;
}

int config_tree_json(struct config_tree *o)
{
	struct json_scanner r = { o, buf_str(&o->text), 0 };
	char first = peek(&r);

	o->root.start = o->root.value = o->root.end = r.at;
	if (!first)
		return 0;
	if (first != '{')
		return expected(&r, "'{'");
	if (read_value(&r, &o->root, 0) < 0)
		return -1;
	return peek(&r) ? expected(&r, "the end of the file") : 0;
}
