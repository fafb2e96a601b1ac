#include "scanner/base/utf8.h"

#include <utf8proc.h>

#define REPLACEMENT 0xfffd
/* In units of UTF-16: what real text never spells in a row by chance. */
#define BYTE_TEXT_MIN 12
#define BYTE_TEXT_MIN_AT_END 3
#define KANA_BLOCK 0x30

size_t utf8_next(struct span s, int32_t *c)
{
	utf8proc_ssize_t n;

	*c = (unsigned char)s.p[0];
	if (*c < 0x80)
		return 1;
	n = utf8proc_iterate((const utf8proc_uint8_t *)s.p,
			     (utf8proc_ssize_t)MIN(s.n, 4), c);
	if (n > 0)
		return (size_t)n;
	*c = -1;
	return 1;
}

void utf8_add(struct buf *out, int32_t c)
{
	utf8proc_uint8_t *at = (utf8proc_uint8_t *)buf_room(out, 4);

	if (c < 0 || !utf8proc_codepoint_valid(c))
		c = REPLACEMENT;
	buf_resize(out, out->n + (size_t)utf8proc_encode_char(c, at));
}

size_t utf8_valid(struct span s)
{
	size_t i = 0;

	while (i < s.n) {
		uint64_t words[2] = { UINT64_MAX };
		int32_t c;
		size_t n;

		if (s.n - i >= sizeof(words))
			memcpy(words, s.p + i, sizeof(words));
		if (!((words[0] | words[1]) & UINT64_C(0x8080808080808080))) {
			i += sizeof(words);
			continue;
		}
		while (i + 1 < s.n && !(s.p[i] & 0x80))
			i++;
		n = utf8_next(span_skip(s, i), &c);
		if (c < 0)
			break;
		i += n;
	}
	return i;
}

void utf8_repair(struct buf *out, struct span s)
{
	while (s.n) {
		size_t n = utf8_valid(s);

		buf_add(out, span_take(s, n));
		if (n < s.n)
			utf8_add(out, REPLACEMENT);
		s = span_skip(s, n + 1);
	}
}

struct span utf8_unmarked(struct span s)
{
	return span_skip(s, span_starts(s, UTF8_MARK) ? strlen(UTF8_MARK) : 0);
}

static bool is_big_endian(struct span bytes)
{
	return span_starts(bytes, "\xfe\xff");
}

bool utf16_marked(struct span bytes)
{
	return is_big_endian(bytes) || span_starts(bytes, "\xff\xfe");
}

static int32_t unit_at(struct span s, size_t i, bool big)
{
	const unsigned char *p = (const unsigned char *)s.p + i;

	return big ? p[0] << 8 | p[1] : p[1] << 8 | p[0];
}

static void from_utf16(struct buf *out, struct span s, bool big)
{
	for (size_t i = 0; i + 1 < s.n; i += 2) {
		int32_t c = unit_at(s, i, big);
		int32_t low = i + 3 < s.n ? unit_at(s, i + 2, big) : 0;

		if ((c & 0xfc00) == 0xd800 && (low & 0xfc00) == 0xdc00) {
			c = 0x10000 + ((c & 0x3ff) << 10 | (low & 0x3ff));
			i += 2;
		}
		utf8_add(out, c);
	}
}

/* The length of the first line of UTF-16, with its end. */
static size_t utf16_line(struct span s, bool big)
{
	for (size_t i = 0; i + 1 < s.n; i += 2)
		if (unit_at(s, i, big) == '\n')
			return i + 2;
	return s.n;
}

/*
 * Where a line of UTF-16 turns into text of single bytes, as when a shell has
 * appended to the file, or the mark is a lie. The line's length if it does not.
 *
 * Such text is a run of bytes that are printable as UTF-8, NULs apart. Real
 * characters can be printable too. But those of one alphabet share their high
 * byte, so a unit counts only if that byte changes.
 */
static size_t byte_text_start(struct span line, bool big)
{
	size_t start = 0, units = 0, next = 0;
	int32_t block = 0;

	for (size_t i = 0; i < line.n && units < BYTE_TEXT_MIN; i++) {
		int32_t c, high = i % 2 ? unit_at(line, i - 1, big) >> 8 : 0;

		if (i == next) {
			next += utf8_next(span_skip(line, i), &c);
			if (c && c < ' ' && !is_space(c)) {
				start = next + next % 2;
				units = 0;
			}
		}
		if (high && i > start) {
			units += high != block && high != KANA_BLOCK;
			block = high;
		}
	}
	/* Less will do before a lone LF, which no line of UTF-16 ends in. */
	if (units < BYTE_TEXT_MIN &&
	    (units < BYTE_TEXT_MIN_AT_END || !span_ends(line, "\n") ||
	     !line.p[line.n - 2]))
		return line.n;
	return memchr(line.p, '\0', start) ? start : 0;
}

struct span utf8_from_saved(struct span bytes, struct buf *scratch)
{
	bool big = is_big_endian(bytes);

	if (!utf16_marked(bytes))
		return utf8_unmarked(bytes);
	buf_resize(scratch, 0);
	for (bytes = span_skip(bytes, 2); bytes.n;) {
		struct span line = span_take(bytes, utf16_line(bytes, big));
		size_t n = byte_text_start(line, big);

		from_utf16(scratch, span_take(line, n), big);
		for (; n < line.n; n++)
			if (line.p[n])
				buf_addc(scratch, line.p[n]);
		bytes = span_skip(bytes, line.n);
	}
	return buf_span(scratch);
}

static void add_unit(struct buf *out, int32_t unit, bool big)
{
	buf_addc(out, (char)(big ? unit >> 8 : unit));
	buf_addc(out, (char)(big ? unit : unit >> 8));
}

static void to_utf16(struct buf *out, struct span s, bool big)
{
	add_unit(out, 0xfeff, big);
	while (s.n) {
		int32_t c;

		s = span_skip(s, utf8_next(s, &c));
		if (c > 0xffff) {
			add_unit(out, 0xd800 | (c - 0x10000) >> 10, big);
			c = 0xdc00 | (c & 0x3ff);
		}
		add_unit(out, c < 0 ? REPLACEMENT : c, big);
	}
}

void utf8_to_saved(struct buf *out, struct span text, struct span model)
{
	struct span body = span_skip(model, 2);
	bool big = is_big_endian(model);

	if (utf16_marked(model)) {
		body.n = utf16_line(body, big);
		if (!body.n || byte_text_start(body, big)) {
			to_utf16(out, text, big);
			return;
		}
		buf_add(out, span_take(model, 2));
	} else if (span_starts(model, UTF8_MARK)) {
		buf_adds(out, UTF8_MARK);
	}
	buf_add(out, text);
}

static bool is_control(int32_t c)
{
	return (c >= 0 && c < ' ' && c != '\t') || (c >= 0x7f && c < 0xa0);
}

static bool is_invisible(int32_t c)
{
	utf8proc_category_t category = utf8proc_category(c);

	return category == UTF8PROC_CATEGORY_CF ||
	       category == UTF8PROC_CATEGORY_ZL ||
	       category == UTF8PROC_CATEGORY_ZP || c == 0x34f || c == 0x115f ||
	       c == 0x1160 || c == 0x3164 || c == 0xffa0 ||
	       (c >= 0xe0000 && c <= 0xe0fff);
}

static void spell(struct buf *out, int32_t c, char first)
{
	if (c == '\n' || c == '\r')
		buf_adds(out, c == '\n' ? "\\n" : "\\r");
	else if (c < 0x80)
		buf_addf(out, "\\x%02x", (unsigned char)first);
	else
		buf_addf(out, "\\u{%x}", (unsigned)c);
}

void utf8_escape(struct buf *out, struct span s)
{
	while (s.n) {
		int32_t c = ' ';
		size_t n = 0;

		while (n < s.n && s.p[n] >= ' ' && s.p[n] <= '~')
			n++;
		if (!n)
			n = utf8_next(s, &c);
		if (c < 0 || is_control(c) || (c > 0x7f && is_invisible(c)))
			spell(out, c, s.p[0]);
		else
			buf_add(out, span_take(s, n));
		s = span_skip(s, n);
	}
}

void utf8_defuse(struct buf *out, struct span s)
{
	while (s.n) {
		int32_t c;
		size_t n = utf8_next(s, &c);

		/* A terminal may read a stray byte as Latin-1. */
		if (is_control(c < 0 ? (unsigned char)s.p[0] : c) &&
		    c != '\n' && !span_starts(s, "\r\n"))
			spell(out, c, s.p[0]);
		else
			buf_add(out, span_take(s, n));
		s = span_skip(s, n);
	}
}

size_t utf8_width(struct span s)
{
	size_t width = 0;

	while (s.n) {
		int32_t c;

		s = span_skip(s, utf8_next(s, &c));
		width += c < 0x80 ? 1 : (size_t)utf8proc_charwidth(c);
	}
	return width;
}
