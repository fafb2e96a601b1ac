#include "scanner/text/strip_markup.h"

#include "scanner/base/utf8.h"
#include "scanner/text/html.h"

#define LINK_MAX 2048
#define OPENERS 5

static int32_t escaped_unit(struct span s)
{
	int32_t c = 0;

	if (s.n < 6 || !span_starts(s, "\\u"))
		return -1;
	for (size_t i = 2; i < 6; i++) {
		int digit = hex_value(s.p[i]);

		if (digit < 0)
			return -1;
		c = c << 4 | digit;
	}
	return c;
}

/* Decodes the JSON escape at the start of `s` and returns its length. */
static size_t unescape_one(struct span s, struct buf *out)
{
	static const char escapes[] = "nrt\"/\\", meanings[] = "\n \t\"/\\";
	int32_t c = escaped_unit(s), low = escaped_unit(span_skip(s, 6));

	if (c >= 0 && low >= 0 && c >> 10 == 0x36 && low >> 10 == 0x37) {
		utf8_add(out, 0x10000 + ((c & 0x3ff) << 10 | (low & 0x3ff)));
		return 12;
	}
	if (c >= 0) {
		utf8_add(out, c);
		return 6;
	}
	if (s.n < 2 || !is_one_of(s.p[1], escapes)) {
		buf_addc(out, '\\');
		return 1;
	}
	buf_addc(out, meanings[strchr(escapes, s.p[1]) - escapes]);
	return 2;
}

/* The offset of the first `c` from `at` on, or else s.n. */
static size_t next_byte(struct span s, size_t at, char c)
{
	const char *hit = at < s.n ? memchr(s.p + at, c, s.n - at) : NULL;

	return hit ? (size_t)(hit - s.p) : s.n;
}

/*
 * Decodes JSON escapes. A tool's result is often JSON that was cut short, so it
 * cannot be parsed: any backslash after a double quote on the same line is
 * taken as an escape. Returns `in` if there is none.
 */
static struct span unescape(struct span in, struct buf *out)
{
	size_t at = 0, done = 0;

	buf_resize(out, 0);
	while ((at = next_byte(in, at, '\\')) < in.n) {
		const char *before = memrchr(in.p, '\n', at);
		struct span line = span_take(in, next_byte(in, at, '\n'));

		at = next_byte(line, before ? (size_t)(before - in.p) : 0, '"');
		while ((at = next_byte(line, at, '\\')) < line.n) {
			buf_add(out, span_skip(span_take(in, at), done));
			done = at += unescape_one(span_skip(line, at), out);
		}
	}
	if (!done)
		return in;
	buf_add(out, span_skip(in, done));
	return buf_span(out);
}

/* The length of "12<tab>", "12: ", "12|", "12→" or a list's "12. ", or 0. */
static size_t line_number(struct span s)
{
	static const char *const ends[] = {
		"\t", ":", "|", "\u2192", ". ", ") "
	};
	size_t i = 0, start;

	while (i < s.n && s.p[i] == ' ')
		i++;
	for (start = i; i < s.n && is_digit(s.p[i]);)
		i++;
	for (size_t k = 0; i > start && k < LEN(ends); k++)
		if (span_starts(span_skip(s, i), ends[k]))
			return i + strlen(ends[k]);
	return 0;
}

/* The length of all leading numbers: a list in a numbered file has two. */
static size_t line_numbers(struct span s)
{
	size_t n = 0, more;

	while ((more = line_number(span_skip(s, n))))
		n += more;
	return n;
}

static void add_aside(struct stripped *out, struct span s)
{
	while (s.n) {
		size_t n = span_find(s, "&");

		buf_add(&out->asides, span_take(s, n));
		s = span_skip(s, n);
		n = s.n ? html_entity(s, &out->asides) : 0;
		if (s.n && !n)
			buf_addc(&out->asides, s.p[n++]);
		s = span_skip(s, n);
	}
	buf_addc(&out->asides, '\0');
}

static size_t take_tag(struct stripped *out, struct span s)
{
	struct html_tag tag;

	if (!html_tag(s, &tag))
		return 0;
	if (tag.attributes.n)
		add_aside(out, tag.attributes);
	if (!tag.is_inline)
		buf_addc(&out->text, '\n');
	return tag.length;
}

/* Takes the "](target)" of a Markdown link. Returns its length, or 0. */
static size_t take_link(struct stripped *out, struct span s)
{
	size_t end = 2;

	if (!span_starts(s, "]("))
		return 0;
	s = span_take(s, LINK_MAX);
	while (end < s.n && s.p[end] != ')' && s.p[end] != ']' &&
	       s.p[end] != '\n')
		end++;
	if (end == s.n || s.p[end] != ')')
		return 0;
	add_aside(out, span_skip(span_take(s, end), 2));
	buf_addc(&out->text, ' ');
	return end + 1;
}

/* The length of the terminal's colour code that starts `s`, or 0. */
static size_t take_colour(struct span s)
{
	size_t end = 2;

	if (!span_starts(s, "\033["))
		return 0;
	while (end < s.n && (is_digit(s.p[end]) || s.p[end] == ';'))
		end++;
	return end < s.n && is_alpha(s.p[end]) ? end + 1 : 0;
}

/* Handles the markup at the start of `s` and returns its length, or 0. */
static size_t take_markup(struct stripped *out, struct span s)
{
	size_t n;

	switch (s.p[0]) {
	case '\n':
		buf_addc(&out->text, '\n');
		return 1 + line_numbers(span_skip(s, 1));
	case '<':
		return take_tag(out, s);
	case '&':
		n = take_tag(out, s);
		return n ? n : html_entity(s, &out->text);
	case ']':
		return take_link(out, s);
	default:
		return take_colour(s);
	}
}

/* The next newline that has a digit after it and its spaces; or else s.n. */
static size_t next_numbered(struct span s, size_t at)
{
	while ((at = next_byte(s, at, '\n')) < s.n) {
		size_t i = at + 1;

		while (i < s.n && s.p[i] == ' ')
			i++;
		if (i < s.n && is_digit(s.p[i]))
			break;
		at = i;
	}
	return at;
}

/* The next offset where markup may start. `ahead` caches it for each opener. */
static size_t next_markup(struct span s, size_t at, size_t ahead[OPENERS])
{
	static const char openers[OPENERS] = { '\n', '<', '&', ']', '\033' };
	size_t first = s.n;

	for (size_t i = 0; i < OPENERS; i++) {
		if (!at || ahead[i] < at)
			ahead[i] = openers[i] == '\n'
					   ? next_numbered(s, at)
					   : next_byte(s, at, openers[i]);
		first = MIN(first, ahead[i]);
	}
	return first;
}

void strip_markup(struct stripped *out, struct span in)
{
	size_t ahead[OPENERS] = { 0 };

	buf_resize(&out->text, 0);
	buf_resize(&out->asides, 0);
	/* Twice, for source code or JSON that was itself wrapped in JSON. */
	in = unescape(unescape(in, &out->scratch[0]), &out->scratch[1]);
	in = span_skip(in, line_numbers(in));
	for (size_t at = 0; at < in.n;) {
		size_t end = next_markup(in, at, ahead), n;

		buf_add(&out->text, (struct span){ in.p + at, end - at });
		if (end == in.n)
			break;
		n = take_markup(out, span_skip(in, end));
		if (!n)
			buf_addc(&out->text, in.p[end + n++]);
		at = end + n;
	}
}

void stripped_release(struct stripped *out)
{
	buf_release(&out->text);
	buf_release(&out->asides);
	buf_release(&out->scratch[0]);
	buf_release(&out->scratch[1]);
}
