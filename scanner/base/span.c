#include "scanner/base/span.h"

char *span_dup(struct span s)
{
	char *copy = xmalloc(s.n + 1);

	if (s.n)
		memcpy(copy, s.p, s.n);
	copy[s.n] = '\0';
	return copy;
}

struct span span_trim(struct span s)
{
	while (s.n && is_space(s.p[0]))
		s = span_skip(s, 1);
	while (s.n && is_space(s.p[s.n - 1]))
		s.n--;
	return s;
}

struct span span_word(struct span s, const char *others)
{
	size_t n = 0;

	while (n < s.n && (is_alnum(s.p[n]) || is_one_of(s.p[n], others)))
		n++;
	return span_take(s, n);
}

bool span_starts(struct span s, const char *prefix)
{
	return span_is(span_take(s, strlen(prefix)), prefix);
}

bool span_ends(struct span s, const char *suffix)
{
	size_t n = strlen(suffix);

	return n <= s.n && span_is(span_skip(s, s.n - n), suffix);
}

/* memmem(3) first builds a table, which most short searches do not need. */
size_t span_find(struct span s, const char *text)
{
	const char *at;

	if (!s.n || !*text)
		return 0;
	at = memchr(s.p, *text, s.n);
	if (at && text[1])
		at = memmem(at, s.n - (size_t)(at - s.p), text, strlen(text));
	return at ? (size_t)(at - s.p) : s.n;
}

size_t span_find_last(struct span s, const char *text)
{
	for (size_t at = s.n; at--;)
		if (s.p[at] == *text && span_starts(span_skip(s, at), text))
			return at;
	return s.n;
}

bool span_has(struct span s, const char *text)
{
	return span_find(s, text) < s.n;
}

struct span span_between(struct span s, const char *open, const char *close)
{
	s = span_skip(s, span_find(s, open) + strlen(open));
	return span_take(s, span_find(s, close));
}

bool span_cut(struct span *rest, char separator, struct span *piece)
{
	const char *at;

	if (!rest->n)
		return false;
	at = memchr(rest->p, separator, rest->n);
	*piece = span_take(*rest, at ? (size_t)(at - rest->p) : rest->n);
	*rest = span_skip(*rest, piece->n + 1);
	return true;
}

bool span_line(struct span *rest, struct span *line)
{
	size_t before = rest->n;

	if (!span_cut(rest, '\n', line))
		return false;
	line->n = before - rest->n;
	return true;
}

bool span_in(struct span word, const char *list)
{
	struct span rest = span_of(list), item;

	while (span_cut(&rest, ' ', &item))
		if (span_eq(item, word))
			return true;
	return false;
}

bool str_in(const char *word, const char *list)
{
	return span_in(span_of(word), list);
}

bool str_eq(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) == 0 : a == b;
}

bool span_number(struct span s, int64_t *value)
{
	int64_t sum = 0;

	if (!s.n || s.n > 18)
		return false;
	for (size_t i = 0; i < s.n; i++) {
		if (!is_digit(s.p[i]))
			return false;
		sum = sum * 10 + (s.p[i] - '0');
	}
	*value = sum;
	return true;
}

int hex_value(int c)
{
	if (is_digit(c))
		return c - '0';
	c |= 32;
	return c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

const char *plural(int64_t count)
{
	return count == 1 ? "" : "s";
}

bool span_in_any_case(struct span word, const char *list)
{
	struct span rest = span_of(list), item;

	while (word.p && span_cut(&rest, ' ', &item))
		if (item.n == word.n && !strncasecmp(item.p, word.p, word.n))
			return true;
	return false;
}
