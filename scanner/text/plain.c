#include "scanner/text/plain.h"

#include "scanner/base/utf8.h"

#define SNIFF 8000
/* Fewer characters than this may end a binary file by chance. */
#define TAIL_MIN 12

static bool has_binary_head(struct span text)
{
	struct span head = span_take(text, SNIFF);
	size_t size = head.n, odd = 0;

	if (!size || !memchr(head.p, '\0', size))
		return false;
	while (head.n) {
		int32_t c;

		head = span_skip(head, utf8_next(head, &c));
		odd += c < '\t';
	}
	return odd * 10 > size;
}

static bool is_printable(int32_t c)
{
	return c >= ' ' || is_space(c);
}

/* A shell passes over NULs, so those at either end are only padding. */
static struct span unpadded(struct span text)
{
	while (text.n && !text.p[0])
		text = span_skip(text, 1);
	while (text.n && !text.p[text.n - 1])
		text.n--;
	return text;
}

/* Does it start with a script's first line, or with whole lines of words? */
static bool starts_as_text(struct span text)
{
	bool spaced = false;
	int32_t c = ' ';

	if (span_starts(text, "#!"))
		return true;
	for (text = span_take(text, SNIFF); text.n && is_printable(c);) {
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
	struct span rest = span_skip(text, text.n - MIN(text.n, SNIFF));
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
	if (!has_binary_head(text))
		return false;
	text = unpadded(text);
	if (span_starts(text, "%PDF-") && span_ends(span_trim(text), "%%EOF"))
		return true;
	return !starts_as_text(text) && !ends_as_text(text);
}

bool plain_text(struct span bytes, struct buf *scratch, struct span *text)
{
	buf_resize(scratch, 0);
	*text = utf8_from_saved(bytes, scratch);
	/* A UTF-8 byte order mark stays: adding one is a change to show. */
	if (!scratch->n)
		*text = bytes;
	if (!is_binary(*text))
		return true;
	text->n = 0;
	return false;
}
