/* Decodes and repairs UTF-8, and makes untrusted text safe for a terminal. */
#ifndef BASE_UTF8_H
#define BASE_UTF8_H

#include "scanner/base/buf.h"

#define UTF8_BOM "\xef\xbb\xbf" /* the byte order mark */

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

/* Returns `s` without the byte order mark, if it starts with one. */
struct span utf8_skip_bom(struct span s);

/*
 * Removes any UTF-8 byte order mark from `text`, the content of `file`. Raises
 * an error that names the file if the mark is that of UTF-16.
 */
int utf8_require(struct span *text, const char *file);

/* "UTF-16LE" or "UTF-16BE" if the bytes start with that mark, or else NULL. */
const char *utf16_bom_encoding(struct span bytes);

/* Convert UTF-16 to UTF-8, and back, and append. Bad input becomes U+FFFD. */
void utf16_decode(struct buf *out, struct span bytes, const char *encoding);
void utf16_encode(struct buf *out, struct span text, const char *encoding);

/* How many bytes at the start are valid UTF-8. */
size_t utf8_valid_length(struct span s);

/* Both append, with U+FFFD in place of whatever is not a character. */
void utf8_add(struct buf *out, int32_t c);
void utf8_repair(struct buf *out, struct span s);

/* Appends `s`, escaping bad bytes, invisibles, and all controls but tab. */
void utf8_escape(struct buf *out, struct span s);

/* Appends `s`, escaping only controls other than tab and line ends. */
void utf8_escape_controls(struct buf *out, struct span s);

/* The number of columns that `s` takes on a terminal. */
size_t utf8_width(struct span s);

/* The first start of a character at or after `at`, or else s.n. */
size_t utf8_boundary(struct span s, size_t at);

#endif
