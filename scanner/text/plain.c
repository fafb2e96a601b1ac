#include "scanner/text/plain.h"

#include "scanner/base/utf8.h"

/* The bytes at each end of a file that decide whether it is binary. */
#define SAMPLE_SIZE 8000
/* Fewer characters than this may end a binary file by chance. */
#define TAIL_MIN 12
/* So many UTF-16 units in a row never read as single-byte text by chance. */
#define BYTE_TEXT_MIN 12
#define BYTE_TEXT_MIN_AT_END 3
#define KANA_BLOCK 0x30

static int32_t unit_at(struct span s, size_t i, bool big)
{
	const unsigned char *p = (const unsigned char *)s.p + i;

	return big ? p[0] << 8 | p[1] : p[1] << 8 | p[0];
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
 * Returns the offset at which a line of UTF-16 turns into single-byte text, or
 * else the line's length. That happens when a shell has appended to the file,
 * or when the byte order mark is false.
 *
 * Single-byte text is a run of bytes that are printable as UTF-8, or NUL. Real
 * UTF-16 characters can be printable too, but those of one alphabet share their
 * high byte, so a unit counts only if that byte changes.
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

struct span plain_decode(struct span bytes, struct buf *scratch)
{
	const char *encoding = utf16_bom_encoding(bytes);
	bool big = str_eq(encoding, "UTF-16BE");
	size_t pending = 2; /* the start of the UTF-16 not yet converted */

	if (!encoding)
		return utf8_skip_bom(bytes);
	buf_resize(scratch, 0);
	for (size_t at = pending, end; at < bytes.n; at = end) {
		end = at + utf16_line(span_skip(bytes, at), big);
		at += byte_text_start(span_skip(span_take(bytes, end), at),
				      big);
		if (at == end && end < bytes.n)
			continue;
		utf16_decode(scratch, span_skip(span_take(bytes, at), pending),
			     encoding);
		for (pending = end; at < end; at++)
			if (bytes.p[at])
				buf_addc(scratch, bytes.p[at]);
	}
	return buf_span(scratch);
}

void plain_encode(struct buf *out, struct span text, struct span model)
{
	const char *encoding = utf16_bom_encoding(model);
	bool big = str_eq(encoding, "UTF-16BE");
	struct span first = span_skip(model, 2);

	buf_add(out,
		span_take(model,
			  encoding ? 2 : model.n - utf8_skip_bom(model).n));
	if (encoding)
		first.n = utf16_line(first, big);
	if (encoding && (!first.n || byte_text_start(first, big)))
		utf16_encode(out, text, encoding);
	else
		buf_add(out, text);
}

static bool is_printable(int32_t c)
{
	return c >= ' ' || is_space(c);
}

/* Does it start with a script's first line, or with whole lines of words? */
static bool starts_as_text(struct span text)
{
	bool spaced = false;
	int32_t c = ' ';

	if (span_starts(text, "#!"))
		return true;
	for (text = span_take(text, SAMPLE_SIZE); text.n && is_printable(c);) {
		text = span_skip(text, utf8_next(text, &c));
		spaced |= c == ' ';
		if (c == '\n' && spaced)
			return true;
	}
	return false;
}

/* Does it end with words that start a line or end one? */
static bool ends_as_text(struct span text)
{
	struct span rest = span_skip(text, text.n - MIN(text.n, SAMPLE_SIZE));
	struct span tail = rest;

	while (rest.n) {
		int32_t c;

		rest = span_skip(rest, utf8_next(rest, &c));
		if (!is_printable(c))
			tail = rest;
	}
	return tail.n >= TAIL_MIN && span_has(tail, " ") &&
	       span_has(tail, "\n");
}

/*
 * Harnesses load a SKILL.md with stray bytes in it, and a shell runs the lines
 * around any amount of them. Of the common binary formats, only PDF has lines
 * of text at an end.
 */
static bool is_binary(struct span text)
{
	struct span head = span_take(text, SAMPLE_SIZE);
	size_t size = head.n, odd = 0;

	if (!size || !memchr(head.p, '\0', size))
		return false;
	while (head.n) {
		int32_t c;

		head = span_skip(head, utf8_next(head, &c));
		odd += c < '\t';
	}
	if (odd * 10 <= size)
		return false;

	/* A shell passes over NULs, so those at either end are only padding. */
	while (text.n && !text.p[0])
		text = span_skip(text, 1);
	while (text.n && !text.p[text.n - 1])
		text.n--;
	if (span_starts(text, "%PDF-") && span_ends(span_trim(text), "%%EOF"))
		return true;
	return !starts_as_text(text) && !ends_as_text(text);
}

bool plain_text(struct span bytes, struct buf *scratch, struct span *text)
{
	buf_resize(scratch, 0);
	*text = plain_decode(bytes, scratch);
	/* A UTF-8 byte order mark stays: adding one is a change to show. */
	if (!scratch->n)
		*text = bytes;
	if (!is_binary(*text))
		return true;
	text->n = 0;
	return false;
}
