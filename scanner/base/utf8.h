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

/* Does it start with a byte order mark of UTF-16? */
bool utf16_marked(struct span bytes);

/* How many bytes at the start are valid UTF-8. */
size_t utf8_valid(struct span s);

/* Anything that is not a character becomes U+FFFD. */
void utf8_add(struct buf *out, int32_t c);
void utf8_repair(struct buf *out, struct span s);

/*
 * Text as an editor would show it: UTF-16 is converted, by way of `scratch`,
 * and a byte order mark is dropped. Anything else is returned as it is. So is,
 * less its NULs, whatever follows a mark of UTF-16 but is plainly not UTF-16:
 * a shell would run that, and an agent read it.
 */
struct span utf8_from_saved(struct span bytes, struct buf *scratch);

/* The way back: adds `text` in the encoding, and with the mark, of `model`. */
void utf8_to_saved(struct buf *out, struct span text, struct span model);

/* Spells out invalid bytes, invisible characters and controls but tab. */
void utf8_escape(struct buf *out, struct span s);

/* Spells out only what commands a terminal. Line ends are kept. */
void utf8_defuse(struct buf *out, struct span s);

/* Columns on a terminal. */
size_t utf8_width(struct span s);

#endif
