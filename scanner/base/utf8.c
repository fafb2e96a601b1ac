#include "scanner/base/utf8.h"

#include <errno.h>
#include <iconv.h>
#include <utf8proc.h>

#include "scanner/base/error.h"

#define REPLACEMENT 0xfffd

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

size_t utf8_valid_length(struct span s)
{
	size_t i = 0;

	while (i < s.n) {
		uint64_t words[4];
		int32_t c;
		size_t n;

		for (; s.n - i > sizeof(words); i += sizeof(words)) {
			memcpy(words, s.p + i, sizeof(words));
			if ((words[0] | words[1] | words[2] | words[3]) &
			    UINT64_C(0x8080808080808080))
				break;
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
		size_t n = utf8_valid_length(s);

		buf_add(out, span_take(s, n));
		if (n < s.n)
			utf8_add(out, REPLACEMENT);
		s = span_skip(s, n + 1);
	}
}

size_t utf8_boundary(struct span s, size_t at)
{
	while (at < s.n && utf8_continues(s.p[at]))
		at++;
	return MIN(at, s.n);
}

struct span utf8_skip_bom(struct span s)
{
	return span_skip(s, span_starts(s, UTF8_BOM) ? strlen(UTF8_BOM) : 0);
}

int utf8_require(struct span *text, const char *file)
{
	if (utf16_bom_encoding(*text))
		return error_invalid("'%s' is UTF-16; save it as UTF-8", file);
	*text = utf8_skip_bom(*text);
	return 0;
}

const char *utf16_bom_encoding(struct span bytes)
{
	return span_starts(bytes, "\xff\xfe")	? "UTF-16LE"
	       : span_starts(bytes, "\xfe\xff") ? "UTF-16BE"
						: NULL;
}

/* Only UTF-16 may be broken: half a pair of surrogates, or a last odd byte. */
static void convert(struct buf *out, struct span s, const char *from,
		    const char *to)
{
	iconv_t converter = iconv_open(to, from);
	char *in = (char *)s.p;

	if ((intptr_t)converter == -1)
		die("cannot convert %s to %s: %s", from, to, strerror(errno));
	while (s.n) {
		size_t room = 2 * s.n;
		char *end = buf_room(out, room);

		iconv(converter, &in, &s.n, &end, &room);
		buf_resize(out, (size_t)(end - out->p));
		if (s.n < 2)
			break;
		utf8_add(out, REPLACEMENT);
		in += 2;
		s.n -= 2;
	}
	iconv_close(converter);
}

void utf16_decode(struct buf *out, struct span bytes, const char *encoding)
{
	convert(out, bytes, encoding, "UTF-8");
}

void utf16_encode(struct buf *out, struct span text, const char *encoding)
{
	struct buf valid = { 0 };

	utf8_repair(&valid, text);
	convert(out, buf_span(&valid), "UTF-8", encoding);
	buf_release(&valid);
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

static void add_escape(struct buf *out, int32_t c, char first)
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
			add_escape(out, c, s.p[0]);
		else
			buf_add(out, span_take(s, n));
		s = span_skip(s, n);
	}
}

void utf8_escape_controls(struct buf *out, struct span s)
{
	while (s.n) {
		int32_t c;
		size_t n = utf8_next(s, &c);

		/* A terminal may read a stray byte as Latin-1. */
		if (is_control(c < 0 ? (unsigned char)s.p[0] : c) &&
		    c != '\n' && !span_starts(s, "\r\n"))
			add_escape(out, c, s.p[0]);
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
