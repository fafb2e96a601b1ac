#include "scanner/base/semver.h"

struct semver {
	int64_t number[3];
	size_t given; /* how many of the numbers were written */
	struct span pre, build;
};

/* Numbers may be left out, or be wildcards, from the right. */
static bool parse(struct semver *v, struct span text)
{
	size_t plus = span_find(text, "+");
	struct span core = span_take(text, plus), part;
	size_t dash = span_find(core, "-");

	*v = (struct semver){ .pre = span_skip(core, dash + 1),
			      .build = span_skip(text, plus + 1) };
	core = span_take(core, dash);
	while (span_cut(&core, '.', &part) && !span_in(part, "x X *"))
		if (v->given == LEN(v->number) ||
		    (part.n > 1 && part.p[0] == '0') ||
		    !span_number(part, &v->number[v->given++]))
			return false;
	return true;
}

static int compare_numbers(const struct semver *a, const struct semver *b,
			   size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (a->number[i] != b->number[i])
			return COMPARE(a->number[i], b->number[i]);
	return 0;
}

/* Dotted identifiers, of which a number comes before a word. */
static int compare_labels(struct span a, struct span b)
{
	struct span x, y;
	int order = 0;

	while (!order && a.n && b.n && span_cut(&a, '.', &x) &&
	       span_cut(&b, '.', &y)) {
		int64_t m, n;
		bool x_number = span_number(x, &m);
		bool y_number = span_number(y, &n);

		if (x_number && y_number)
			order = COMPARE(m, n);
		else if (x_number || y_number)
			order = x_number ? -1 : 1;
		else if (!(order = memcmp(x.p, y.p, MIN(x.n, y.n))))
			order = COMPARE(x.n, y.n);
	}
	return order ? order : COMPARE(a.n, b.n);
}

int semver_compare(const char *a, const char *b)
{
	struct semver x, y;
	int order;

	if (!parse(&x, span_of(a)) || !parse(&y, span_of(b)) || x.given < 3 ||
	    y.given < 3)
		return strcmp(a, b);
	order = compare_numbers(&x, &y, 3);
	if (!order)
		order = COMPARE(!x.pre.n, !y.pre.n);
	if (!order)
		order = compare_labels(x.pre, y.pre);
	return order ? order : compare_labels(x.build, y.build);
}

static bool fits(const struct semver *v, struct span sign, struct span text)
{
	struct semver bound;
	size_t fixed = 1;
	int order;

	if (!parse(&bound, span_skip(text, span_starts(text, "v"))))
		return false;
	order = compare_numbers(v, &bound, bound.given);
	if (span_starts(sign, "~"))
		fixed = 2;
	else if (!span_is(sign, "^"))
		return order ? span_starts(sign, order < 0 ? "<" : ">")
			     : !span_in(sign, "< >");
	while (span_is(sign, "^") && fixed < 3 && !bound.number[fixed - 1])
		fixed++;
	return order >= 0 &&
	       !compare_numbers(v, &bound, MIN(fixed, bound.given));
}

/* Comparisons with spaces between them, or "LOW - HIGH". */
static bool fits_all(const struct semver *v, struct span rest)
{
	size_t dash = span_find(rest, " - ");
	struct span text;

	if (dash < rest.n)
		return fits(v, span_of(">="),
			    span_trim(span_take(rest, dash))) &&
		       fits(v, span_of("<="),
			    span_trim(span_skip(rest, dash + 3)));
	while ((rest = span_trim(rest)).n) {
		struct span sign = { rest.p, 0 };

		while (sign.n < rest.n && is_one_of(rest.p[sign.n], "<>=~^"))
			sign.n++;
		rest = span_trim(span_skip(rest, sign.n));
		if (!span_cut(&rest, ' ', &text) || !fits(v, sign, text))
			return false;
	}
	return true;
}

bool semver_satisfies(const char *version, const char *range)
{
	struct span rest = span_of(range), text = span_of(version);
	struct semver v;

	if (!parse(&v, span_skip(text, span_starts(text, "v"))) || !v.given)
		return false;
	do {
		size_t end = span_find(rest, "||");

		if (fits_all(&v, span_take(rest, end)))
			return true;
		rest = span_skip(rest, end + 2);
	} while (rest.n);
	return false;
}
