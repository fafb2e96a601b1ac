/* Bytes from strangers, made into UTF-8 and made safe to show. */
#ifndef BASE_UTF8_H
#define BASE_UTF8_H

#include "scanner/base/buf.h"

#define UTF8_MARK "\xef\xbb\xbf" /* of byte order */

/*
 * Reads one character from a span that is not empty, and returns its length.
 * An invalid byte has length 1 and gives -1.
 */
size_t utf8_next(struct span s, int32_t *c);

/* Is this byte a part of a character, other than its first? */
static inline bool utf8_continues(char byte)
{
	return (byte & 0xc0) == 0x80;
}

/* Without its byte order mark, if it has one. */
struct span utf8_unmarked(struct span s);

/*
 * Takes any byte order mark off the content of `file`. UTF-16 raises an error
 * that names it.
 */
int utf8_require(struct span *text, const char *file);

/* What iconv(3) calls the UTF-16 whose mark the bytes start with, or NULL. */
const char *utf16_marked(struct span bytes);

/* Add the conversion of UTF-16 to UTF-8, and back. What is broken is U+FFFD. */
void utf16_decode(struct buf *out, struct span bytes, const char *encoding);
void utf16_encode(struct buf *out, struct span text, const char *encoding);

/* How many bytes at the start are valid UTF-8. */
size_t utf8_valid(struct span s);

/* Anything that is not a character becomes U+FFFD. */
void utf8_add(struct buf *out, int32_t c);
void utf8_repair(struct buf *out, struct span s);

/* Spells out invalid bytes, invisible characters and controls but tab. */
void utf8_escape(struct buf *out, struct span s);

/* Spells out only what commands a terminal. Line ends are kept. */
void utf8_defuse(struct buf *out, struct span s);

/* Columns on a terminal. */
size_t utf8_width(struct span s);

#endif
