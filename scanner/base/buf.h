/* Growable bytes and lists of strings. All zeros is empty for both. */
#ifndef BASE_BUF_H
#define BASE_BUF_H

#include <stdarg.h>

#include "scanner/base/span.h"

/* Unless `p` is NULL, a NUL follows the last byte. */
struct buf {
	char *p;
	size_t n, cap;
};

void buf_release(struct buf *b);

/* Makes room for `more` bytes and returns where they go. */
char *buf_room(struct buf *b, size_t more);

/* Sets the length: shorter, or longer after filling buf_room(). */
void buf_resize(struct buf *b, size_t n);

void buf_add(struct buf *b, struct span s);
void buf_addc(struct buf *b, char c);
void buf_adds(struct buf *b, const char *s);
void buf_add_hex(struct buf *b, struct span bytes);
void buf_addf(struct buf *b, const char *fmt, ...) PRINTF(2, 3);
void buf_vaddf(struct buf *b, const char *fmt, va_list ap) PRINTF(2, 0);

/* The contents, borrowed until the buffer next changes. Never NULL. */
struct span buf_span(const struct buf *b);
const char *buf_str(const struct buf *b);

/* Hands the string to the caller and leaves the buffer empty. */
char *buf_detach(struct buf *b);

/* A list that owns its strings. */
struct strings {
	char **v;
	size_t n, cap;
};

bool strings_equal(const struct strings *a, const struct strings *b);
void strings_release(struct strings *list);
void strings_add(struct strings *list, const char *s);
void strings_add_once(struct strings *list, const char *s);
void strings_sort(struct strings *list);
bool strings_has(const struct strings *list, const char *s);

/* Does `name` match one of these fnmatch(3) patterns? */
bool strings_match(const struct strings *patterns, const char *name);

#endif
