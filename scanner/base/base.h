/* What every file needs: spans, growable arrays and allocators that die. */
#ifndef BASE_BASE_H
#define BASE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#undef sprintf
#pragma GCC poison strcpy strcat sprintf strtok system

#define LEN(a) (sizeof(a) / sizeof((a)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define MIB ((size_t)1 << 20)
#define PRINTF(f, a) __attribute__((format(printf, f, a)))

/* Borrowed bytes, which may hold NULs and need not end in one. */
struct span {
	const char *p;
	size_t n;
};

void *xmalloc(size_t size) __attribute__((returns_nonnull));
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *s) __attribute__((returns_nonnull));
char *xformat(const char *fmt, ...) PRINTF(1, 2);

/* Reallocates `p`, if need be, to hold `need` elements. Updates `cap`. */
void *grow(void *p, size_t *cap, size_t need, size_t size)
	__attribute__((returns_nonnull));

/* Frees *slot and puts a copy of `s`, or NULL, in its place. */
void str_set(char **slot, const char *s);

/* A growable array. All zeros is empty, and free(a.v) releases it. */
#define VEC(type)              \
	struct {               \
		type *v;       \
		size_t n, cap; \
	}
#define ELEMENT_SIZE(a) sizeof(__typeof__(*(a).v))
#define PUSH(a, ...)                                                \
	((a).v = grow((a).v, &(a).cap, (a).n + 1, ELEMENT_SIZE(a)), \
	 (a).v[(a).n++] = (__VA_ARGS__))
#define EACH(it, a)                                                        \
	for (__typeof__(*(a).v) *it = (a).v; (it) && (it) < (a).v + (a).n; \
	     (it)++)
#define SORT(a, compare) \
	((a).n > 1 ? qsort((a).v, (a).n, ELEMENT_SIZE(a), compare) : (void)0)

#endif
