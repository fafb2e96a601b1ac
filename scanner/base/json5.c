/* Reads JSON5 by rewriting it as JSON. json-c allows the trailing commas. */
#include "scanner/base/document.h"

/* JSON5 counts these as white space, besides ASCII's. */
static size_t wide_space(struct span s)
{
	if (span_starts(s, "\xc2\xa0"))
		return 2;
	return span_in(span_take(s, 3), "\u2028 \u2029 \ufeff") ? 3 : 0;
}

/* The length of the white space and comments at the start. */
static size_t blank_length(struct span text)
{
	struct span s = text;

	for (;;)
		if (s.n && is_space(*s.p))
			s = span_skip(s, 1);
		else if (wide_space(s))
			s = span_skip(s, wide_space(s));
		else if (span_starts(s, "//"))
			s = span_skip(s, span_find(s, "\n"));
		else if (span_starts(s, "/*"))
			s = span_skip(s, span_find(span_skip(s, 2), "*/") + 4);
		else
			return text.n - s.n;
}

/* `s` starts after a backslash. Returns how much of it was used. */
static size_t add_escape(struct buf *out, struct span s)
{
	if (span_starts(s, "\r\n"))
		return 2;
	if (!s.n || is_one_of(*s.p, "\r\n"))
		return 1;
	if (is_one_of(*s.p, "\"\\bfnrtu"))
		buf_addf(out, "\\%c", *s.p);
	else if (*s.p == 'x')
		buf_adds(out, "\\u00");
	else if (*s.p == 'v' || *s.p == '0')
		buf_adds(out, *s.p == 'v' ? "\\u000b" : "\\u0000");
	else
		buf_add(out, span_take(s, 1));
	return 1;
}

/* Returns the string's length with its quotes. An open one is left open. */
static size_t add_string(struct buf *out, struct span s)
{
	size_t i = 1;

	buf_adds(out, "\"");
	for (; i < s.n && s.p[i] != *s.p; i++)
		if (s.p[i] == '\\')
			i += add_escape(out, span_skip(s, i + 1));
		else if (s.p[i] == '"')
			buf_adds(out, "\\\"");
		else
			buf_add(out, (struct span){ s.p + i, 1 });
	buf_adds(out, i < s.n ? "\"" : "");
	return i + 1;
}

static void add_number(struct buf *out, struct span word)
{
	char *text = span_dup(word), *end;
	double value = strtod(text, &end);

	if (*end)
		buf_add(out, word);
	else if (value > -1e300 && value < 1e300)
		buf_addf(out, "%.17g", value);
	else
		buf_adds(out, "null");
	free(text);
}

/* A key without quotes, a number or a literal. Returns its length. */
static size_t add_word(struct buf *out, struct span s)
{
	struct span word = span_take(s, 0), after;

	while (word.n < s.n && !wide_space(span_skip(s, word.n)) &&
	       (is_alnum(s.p[word.n]) || s.p[word.n] & 0x80 ||
		is_one_of(s.p[word.n], "$_+-.")))
		word.n++;
	if (!word.n) {
		buf_add(out, span_take(s, 1));
		return 1;
	}
	after = span_skip(s, word.n);
	if (span_starts(span_skip(after, blank_length(after)), ":"))
		buf_addf(out, "\"%.*s\"", (int)word.n, word.p);
	else
		add_number(out, word);
	return word.n;
}

struct document document_json5(struct span text)
{
	struct buf json = { 0 };
	struct document d;

	while (text.n) {
		size_t n = blank_length(text);

		if (n)
			buf_adds(&json, " ");
		else if (is_one_of(*text.p, "\"'"))
			n = add_string(&json, text);
		else
			n = add_word(&json, text);
		text = span_skip(text, n);
	}
	d = document_json(buf_span(&json));
	buf_release(&json);
	return d;
}
