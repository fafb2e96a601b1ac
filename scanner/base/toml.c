/* document_toml(): as much of TOML as harnesses' settings need. */
#include "scanner/base/document.h"

#include "scanner/base/utf8.h"

struct toml_parser {
	struct span rest;
	bool failed;
};

static bool eat(struct toml_parser *p, const char *text)
{
	if (!span_starts(p->rest, text))
		return false;
	p->rest = span_skip(p->rest, strlen(text));
	return true;
}

static void skip_blanks(struct toml_parser *p)
{
	for (;;) {
		if (span_starts(p->rest, "#"))
			p->rest = span_skip(p->rest, span_find(p->rest, "\n"));
		if (!p->rest.n || !is_space(p->rest.p[0]))
			return;
		p->rest = span_skip(p->rest, 1);
	}
}

static void copy_byte(struct toml_parser *p, struct buf *out)
{
	buf_add(out, span_take(p->rest, 1));
	p->rest = span_skip(p->rest, 1);
}

static void read_code_point(struct toml_parser *p, size_t digits,
			    struct buf *out)
{
	int64_t c = 0;

	for (size_t i = 0; i < digits && !p->failed; i++) {
		p->failed = i == p->rest.n || hex_value(p->rest.p[i]) < 0;
		c = p->failed ? 0 : c * 16 + hex_value(p->rest.p[i]);
	}
	p->rest = span_skip(p->rest, digits);
	p->failed |= c > 0x10ffff || (c >= 0xd800 && c <= 0xdfff);
	if (!p->failed)
		utf8_add(out, (int32_t)c);
}

/* Reads what follows a backslash. The escapes are those of TOML 1.1. */
static void read_escape(struct toml_parser *p, bool one_line, struct buf *out)
{
	static const char names[] = "btnfre\"\\",
			  bytes[] = "\b\t\n\f\r\033\"\\";
	size_t blanks = 0;

	while (blanks < p->rest.n && is_space(p->rest.p[blanks]))
		blanks++;
	if (!one_line && span_has(span_take(p->rest, blanks), "\n")) {
		p->rest = span_skip(p->rest, blanks);
	} else if (p->rest.n && is_one_of(p->rest.p[0], names)) {
		buf_addc(out, bytes[strchr(names, p->rest.p[0]) - names]);
		p->rest = span_skip(p->rest, 1);
	} else if (eat(p, "x")) {
		read_code_point(p, 2, out);
	} else if (eat(p, "u")) {
		read_code_point(p, 4, out);
	} else if (eat(p, "U")) {
		read_code_point(p, 8, out);
	} else {
		p->failed = true;
	}
}

/* Reads the rest of a string whose opening `quote` has been eaten. */
static void read_quoted(struct toml_parser *p, const char *quote,
			struct buf *out)
{
	bool one_line = !quote[1];

	if (!one_line && !eat(p, "\n"))
		eat(p, "\r\n");
	while (p->rest.n && !p->failed && !span_starts(p->rest, quote) &&
	       !(one_line && p->rest.p[0] == '\n')) {
		if (quote[0] == '"' && eat(p, "\\"))
			read_escape(p, one_line, out);
		else
			copy_byte(p, out);
	}
	p->failed |= !eat(p, quote);
	/* A long string may end in quotes of its own. */
	while (!one_line && p->rest.n && p->rest.p[0] == quote[0])
		copy_byte(p, out);
}

/* Reads a quoted string, or else a word of letters, digits and `bare`. */
static void read_text(struct toml_parser *p, const char *bare, struct buf *out)
{
	static const char *const quotes[] = { "\"\"\"", "'''", "\"", "'" };
	struct span word;

	skip_blanks(p);
	for (size_t i = 0; i < LEN(quotes); i++)
		if (eat(p, quotes[i])) {
			read_quoted(p, quotes[i], out);
			return;
		}
	word = span_word(p->rest, bare);
	buf_add(out, word);
	p->rest = span_skip(p->rest, word.n);
	p->failed |= !out->n;
}

/* Follows a dotted key up to its last part, which it leaves in `key`. */
static json_object *read_key(struct toml_parser *p, json_object *table,
			     struct buf *key)
{
	for (int depth = 0; !p->failed; depth++) {
		json_object *next = NULL;

		buf_resize(key, 0);
		read_text(p, "_-", key);
		skip_blanks(p);
		if (!eat(p, "."))
			break;
		json_object_object_get_ex(table, buf_str(key), &next);
		if (json_count(next))
			next = json_at(next, json_count(next) - 1);
		table = json_object_is_type(next, json_type_object)
				? next
				: json_set_object(table, buf_str(key));
		p->failed |= depth >= 8;
	}
	return table;
}

static void read_pair(struct toml_parser *p, json_object *table, int depth);

static json_object *read_value(struct toml_parser *p, int depth)
{
	struct buf text = { 0 };
	json_object *o = NULL;
	bool quoted, is_list;

	skip_blanks(p);
	quoted = p->rest.n && is_one_of(p->rest.p[0], "\"'");
	if ((is_list = eat(p, "[")) || eat(p, "{")) {
		o = is_list ? json_object_new_array()
			    : json_object_new_object();
		p->failed |= depth >= JSON_DEPTH_MAX;
		for (skip_blanks(p); !p->failed && !eat(p, is_list ? "]" : "}");
		     skip_blanks(p)) {
			if (is_list)
				json_add(o, read_value(p, depth + 1));
			else
				read_pair(p, o, depth + 1);
			skip_blanks(p);
			eat(p, ",");
		}
		return o;
	}
	read_text(p, "_-+.: ", &text);
	if (quoted)
		o = json_string(buf_span(&text));
	else if (span_in(span_trim(buf_span(&text)), "true false"))
		o = json_object_new_boolean(span_starts(buf_span(&text), "t"));
	buf_release(&text);
	return o;
}

static void read_pair(struct toml_parser *p, json_object *table, int depth)
{
	struct buf key = { 0 };

	table = read_key(p, table, &key);
	p->failed |= !eat(p, "=");
	if (!p->failed)
		json_set(table, buf_str(&key), read_value(p, depth));
	buf_release(&key);
}

/* Reads a table's header after its "[". Returns the table that it opens. */
static json_object *read_header(struct toml_parser *p, json_object *root)
{
	bool is_list = eat(p, "[");
	struct buf key = { 0 };
	json_object *parent = read_key(p, root, &key), *o = NULL;

	p->failed |= !eat(p, is_list ? "]]" : "]");
	json_object_object_get_ex(parent, buf_str(&key), &o);
	if (!json_object_is_type(o,
				 is_list ? json_type_array : json_type_object))
		o = json_set(parent, buf_str(&key),
			     is_list ? json_object_new_array()
				     : json_object_new_object());
	buf_release(&key);
	return is_list ? json_add_object(o) : o;
}

struct document document_toml(struct span text)
{
	struct document d = { .root = json_object_new_object() };
	struct toml_parser p = { .rest = text };
	json_object *table = d.root;
	size_t start = 0;

	for (skip_blanks(&p); p.rest.n && !p.failed; skip_blanks(&p)) {
		start = text.n - p.rest.n;
		if (eat(&p, "["))
			table = read_header(&p, d.root);
		else
			read_pair(&p, table, 0);
	}
	if (!p.failed)
		return d;
	json_object_put(d.root);
	d = (struct document){ .problem = "bad TOML", .line = 1 };
	for (size_t i = 0; i < start; i++)
		d.line += text.p[i] == '\n';
	return d;
}
