#include "scanner/base/base.h"

#include <stdarg.h>

#include "scanner/base/error.h"

static void *checked(void *p)
{
	if (!p)
		die("out of memory");
	return p;
}

void *xmalloc(size_t size)
{
	return checked(malloc(size ? size : 1));
}

void *xcalloc(size_t count, size_t size)
{
	return checked(calloc(count ? count : 1, size ? size : 1));
}

char *xstrdup(const char *s)
{
	return checked(strdup(s));
}

char *xformat(const char *fmt, ...)
{
	va_list ap;
	char *s;

	va_start(ap, fmt);
	if (vasprintf(&s, fmt, ap) < 0)
		s = NULL;
	va_end(ap);
	return checked(s);
}

void *grow(void *p, size_t *cap, size_t need, size_t size)
{
	if (p && need <= *cap)
		return p;
	*cap = MAX(need, *cap + *cap / 2 + 4);
	return checked(reallocarray(p, *cap, size));
}

void str_set(char **slot, const char *s)
{
	char *copy = s ? xstrdup(s) : NULL;

	free(*slot);
	*slot = copy;
}
