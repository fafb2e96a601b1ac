#include "scanner/base/suggest.h"

static bool same_letter(char a, char b)
{
	return a == b || (is_alpha(a) && (a | 32) == (b | 32));
}

/* Swapping two adjacent characters counts as one edit, and case as none. */
static size_t edit_distance(struct span a, struct span b)
{
	size_t rows[3][SUGGEST_MAX] = { { 0 } };

	for (size_t j = 0; j <= b.n; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= a.n; i++) {
		const size_t *above = rows[(i + 2) % 3];
		const size_t *second = rows[(i + 1) % 3];
		size_t *row = rows[i % 3];

		row[0] = i;
		for (size_t j = 1; j <= b.n; j++) {
			size_t cost = above[j - 1] +
				      !same_letter(a.p[i - 1], b.p[j - 1]);

			cost = MIN(cost, MIN(above[j], row[j - 1]) + 1);
			if (i > 1 && j > 1 &&
			    same_letter(a.p[i - 1], b.p[j - 2]) &&
			    same_letter(a.p[i - 2], b.p[j - 1]))
				cost = MIN(cost, second[j - 2] + 1);
			row[j] = cost;
		}
	}
	return rows[a.n % 3][b.n];
}

void suggestion_init(struct suggestion *s, const char *typed)
{
	*s = (struct suggestion){ .typed = typed };
}

void suggest(struct suggestion *s, struct span candidate)
{
	struct span typed = span_of(s->typed);
	size_t allowed = 1 + typed.n / 5, d;

	if (typed.n >= SUGGEST_MAX || candidate.n >= SUGGEST_MAX)
		return;
	d = edit_distance(typed, candidate);
	if (typed.n >= 3 && span_has(candidate, s->typed))
		d = MIN(d, allowed);
	if (d > allowed || (s->best[0] && d >= s->distance))
		return;
	memcpy(s->best, candidate.p, candidate.n);
	s->best[candidate.n] = '\0';
	s->distance = d;
}
