#include "scanner/base/buf.h"

#include <fnmatch.h>

#include "scanner/base/error.h"

void buf_release(struct buf *b)
{
	free(b->p);
	*b = (struct buf){ 0 };
}

char *buf_room(struct buf *b, size_t more)
{
	b->p = grow(b->p, &b->cap, b->n + more + 1, 1);
	b->p[b->n] = '\0';
	return b->p + b->n;
}

void buf_resize(struct buf *b, size_t n)
{
	b->n = n;
	if (b->p)
		b->p[n] = '\0';
}

void buf_add(struct buf *b, struct span s)
{
	if (!s.n)
		return;
	memcpy(buf_room(b, s.n), s.p, s.n);
	buf_resize(b, b->n + s.n);
}

void buf_addc(struct buf *b, char c)
{
	*buf_room(b, 1) = c;
	buf_resize(b, b->n + 1);
}

void buf_adds(struct buf *b, const char *s)
{
	buf_add(b, span_of(s));
}

void buf_vaddf(struct buf *b, const char *fmt, va_list ap)
{
	size_t room = 128;

	for (;;) {
		va_list copy;
		int n;

		va_copy(copy, ap);
		n = vsnprintf(buf_room(b, room), room + 1, fmt, copy);
		va_end(copy);
		if (n < 0)
			die("cannot format '%s'", fmt);
		if ((size_t)n <= room) {
			b->n += (size_t)n;
			return;
		}
		room = (size_t)n;
	}
}

void buf_add_hex(struct buf *b, struct span bytes)
{
	static const char digits[] = "0123456789abcdef";
	char *to = buf_room(b, bytes.n * 2);

	for (size_t i = 0; i < bytes.n; i++) {
		*to++ = digits[(unsigned char)bytes.p[i] >> 4];
		*to++ = digits[bytes.p[i] & 15];
	}
	buf_resize(b, b->n + bytes.n * 2);
}

void buf_addf(struct buf *b, const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	buf_vaddf(b, fmt, ap);
	va_end(ap);
}

struct span buf_span(const struct buf *b)
{
	return (struct span){ buf_str(b), b->n };
}

const char *buf_str(const struct buf *b)
{
	return b->p ? b->p : "";
}

char *buf_detach(struct buf *b)
{
	char *s = b->p ? b->p : xstrdup("");

	*b = (struct buf){ 0 };
	return s;
}

void strings_release(struct strings *list)
{
	EACH (s, *list)
		free(*s);
	free(list->v);
	*list = (struct strings){ 0 };
}

void strings_add(struct strings *list, const char *s)
{
	PUSH(*list, xstrdup(s));
}

void strings_add_once(struct strings *list, const char *s)
{
	if (!strings_has(list, s))
		strings_add(list, s);
}

static int by_bytes(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

void strings_sort(struct strings *list)
{
	SORT(*list, by_bytes);
}

bool strings_has(const struct strings *list, const char *s)
{
	EACH (item, *list)
		if (str_eq(*item, s))
			return true;
	return false;
}

bool strings_match(const struct strings *patterns, const char *name)
{
	EACH (pattern, *patterns)
		if (fnmatch(*pattern, name, 0) == 0)
			return true;
	return false;
}

bool strings_equal(const struct strings *a, const struct strings *b)
{
	size_t n = 0;

	while (n < a->n && n < b->n && str_eq(a->v[n], b->v[n]))
		n++;
	return n == a->n && n == b->n;
}
