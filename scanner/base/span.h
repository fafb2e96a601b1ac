/* Searching and splitting borrowed text. Character classes are ASCII only. */
#ifndef BASE_SPAN_H
#define BASE_SPAN_H

#include "scanner/base/base.h"

static inline bool is_digit(int c)
{
	return c >= '0' && c <= '9';
}

static inline bool is_alpha(int c)
{
	return (c | 32) >= 'a' && (c | 32) <= 'z';
}

static inline bool is_lower(int c)
{
	return c >= 'a' && c <= 'z';
}

static inline bool is_upper(int c)
{
	return c >= 'A' && c <= 'Z';
}

static inline bool is_alnum(int c)
{
	return is_digit(c) || is_alpha(c);
}

static inline bool is_space(int c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

/* Unlike strchr(3), never finds NUL. */
static inline bool is_one_of(int c, const char *set)
{
	return c && strchr(set, c);
}

/* NULL gives the empty span. */
static inline struct span span_of(const char *s)
{
	return (struct span){ s ? s : "", s ? strlen(s) : 0 };
}

char *span_dup(struct span s);

/* span_skip() and span_take() clamp `n` to the span's length. */
static inline struct span span_skip(struct span s, size_t n)
{
	n = MIN(n, s.n);
	return n ? (struct span){ s.p + n, s.n - n } : s;
}

static inline struct span span_take(struct span s, size_t n)
{
	return (struct span){ s.p, MIN(n, s.n) };
}

struct span span_trim(struct span s);

/* The start of `s` that is made of letters, digits and bytes in `others`. */
struct span span_word(struct span s, const char *others);

static inline bool span_eq(struct span a, struct span b)
{
	return a.n == b.n && (!a.n || memcmp(a.p, b.p, a.n) == 0);
}

static inline bool span_is(struct span s, const char *text)
{
	return span_eq(s, span_of(text));
}

bool span_starts(struct span s, const char *prefix);
bool span_ends(struct span s, const char *suffix);

/* The offset of the first or last `text` in `s`, or s.n if there is none. */
size_t span_find(struct span s, const char *text);
size_t span_find_last(struct span s, const char *text);
bool span_has(struct span s, const char *text);

/*
 * What follows the first `open`, up to the next `close` or else to the end, so
 * that text which was cut short is still read. Empty if there is no `open`.
 */
struct span span_between(struct span s, const char *open, const char *close);

/* Moves the next piece, less its separator, out of `rest`. */
bool span_cut(struct span *rest, char separator, struct span *piece);

/* Moves the next line, with its newline if it has one, out of `rest`. */
bool span_line(struct span *rest, struct span *line);

/* Is `word` in a list of words with single spaces between them? */
bool span_in(struct span word, const char *list);

/* As span_in(), but upper and lower case are the same. */
bool span_in_any_case(struct span word, const char *list);
bool str_in(const char *word, const char *list);

/* NULL equals only NULL. */
bool str_eq(const char *a, const char *b);

/* Accepts decimal digits and nothing else. */
bool span_number(struct span s, int64_t *value);

/* The value of a hexadecimal digit, or -1. */
int hex_value(int c);

/* Returns "s", or "" for a count of 1. */
const char *plural(int64_t count);

#endif
