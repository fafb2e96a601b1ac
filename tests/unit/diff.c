#include "tests/unit/check.h"

#include "scanner/text/diff.h"

#define SMALL 24

/* Lines of one letter, the last of which may have no line end. */
static void random_text(struct buf *out, const char *letters, size_t lines)
{
	while (lines--) {
		add_random(out, letters, 1);
		if (lines || pick(4))
			buf_adds(out, pick(20) ? "\n" : "\r\n");
	}
}

static size_t count_valid_pairs(const struct lines *a, const struct lines *b)
{
	size_t *pairs = diff_pair(a, b), count = 0, next = 0;

	for (size_t j = 0; j < b->n; j++) {
		if (pairs[j] == DIFF_NONE)
			continue;
		assert_in_range(pairs[j], next, a->n - 1);
		assert_true(span_eq(a->v[pairs[j]], b->v[j]));
		next = pairs[j] + 1;
		count++;
	}
	free(pairs);
	return count;
}

static size_t longest_common(const struct lines *a, const struct lines *b)
{
	size_t t[SMALL + 1][SMALL + 1] = { { 0 } };

	for (size_t i = 0; i < a->n; i++)
		for (size_t j = 0; j < b->n; j++)
			t[i + 1][j + 1] =
				span_eq(a->v[i], b->v[j])
					? t[i][j] + 1
					: MAX(t[i][j + 1], t[i + 1][j]);
	return t[a->n][b->n];
}

/* Reads " -3,2" of a hunk's header. Returns how many lines come before it. */
static size_t read_range(struct span header, const char *sign, int64_t *count)
{
	struct span range = span_between(header, sign, " "), first = { 0 };
	int64_t line = 0;

	*count = 1;
	assert_true(span_cut(&range, ',', &first) && span_number(first, &line));
	assert_true(!range.n || span_number(range, count));
	return (size_t)line - (*count > 0);
}

/* As strict as can be: no number and no line of context may be off. */
static void apply(struct buf *out, const struct lines *a, struct span patch)
{
	size_t i = 0, j = 0;
	struct span line;

	while (span_line(&patch, &line)) {
		int64_t old, new;
		size_t start = read_range(line, " -", &old);

		assert_in_range(start, i, a->n);
		for (; i < start; j++)
			buf_add(out, a->v[i++]);
		assert_int_equal(read_range(line, " +", &new), j);
		while (old || new) {
			struct span text, note;

			assert_true(span_line(&patch, &line));
			text = span_skip(line, 1);
			if (span_starts(patch, "\\") &&
			    span_line(&patch, &note))
				text.n--;
			if (line.p[0] != '+')
				assert_true(old-- && span_eq(a->v[i++], text));
			if (line.p[0] == '-')
				continue;
			assert_true(new --);
			buf_add(out, text);
			j++;
		}
	}
	while (i < a->n)
		buf_add(out, a->v[i++]);
}

/* Releases both texts, and returns the number of lines that were paired. */
static size_t check_diff(struct buf *from, struct buf *to)
{
	struct buf patch = { 0 }, rebuilt = { 0 };
	struct lines a, b;
	size_t count;

	assert_true(lines_init(&a, buf_span(from)));
	assert_true(lines_init(&b, buf_span(to)));
	count = count_valid_pairs(&a, &b);
	if (a.n <= SMALL && b.n <= SMALL)
		assert_int_equal(count, longest_common(&a, &b));
	diff_unified(&patch, buf_span(from), buf_span(to));
	apply(&rebuilt, &a, buf_span(&patch));
	assert_true(span_eq(buf_span(&rebuilt), buf_span(to)));
	lines_release(&a);
	lines_release(&b);
	buf_release(&patch);
	buf_release(&rebuilt);
	buf_release(from);
	buf_release(to);
	return count;
}

TEST(small_diffs_are_shortest_and_apply)
{
	for (int round = 0; round < 3000; round++) {
		const char *letters = &"abcdefgh"[pick(7)];
		struct buf a = { 0 }, b = { 0 };

		random_text(&a, letters, pick(SMALL + 1));
		random_text(&b, letters, pick(SMALL + 1));
		check_diff(&a, &b);
	}
}

TEST(scattered_edits_give_hunks_that_apply)
{
	for (int round = 0; round < 300; round++) {
		struct buf a = { 0 }, b = { 0 };
		size_t kept = 0;

		for (int line = 0; line < 80; line++) {
			size_t edit = pick(20);

			if (edit != 0)
				buf_addf(&a, "%d\n", line);
			if (edit != 1)
				buf_addf(&b, "%d\n", line);
			kept += edit > 1;
		}
		assert_int_equal(check_diff(&a, &b), kept);
	}
}

TEST(lines_that_one_side_lacks_do_not_count_against_the_cap)
{
	struct buf a = { 0 }, b = { 0 };

	for (int line = 0; line < 10000; line++) {
		buf_addf(&a, "old %d\nsame %d\n", line, line);
		buf_addf(&b, "same %d\nnew %d\n", line, line);
	}
	assert_int_equal(check_diff(&a, &b), 10000);
}

static bool is_approximate(const struct buf *a, const struct buf *b)
{
	struct diff d;
	bool approximate;

	diff_find(&d, buf_span(a), buf_span(b));
	approximate = d.approximate;
	diff_release(&d);
	return approximate;
}

TEST(a_diff_that_may_not_be_the_shortest_says_so_and_applies)
{
	struct buf a = { 0 }, b = { 0 };

	random_text(&a, "ab", 100000);
	random_text(&b, "ab", 100000);
	assert_true(is_approximate(&a, &b));
	assert_true(check_diff(&a, &b) > 2);
}

TEST(thousands_of_moves_leave_the_other_lines_paired)
{
	struct buf a = { 0 }, b = { 0 };

	for (int line = 0; line < 5000; line++) {
		buf_addf(&a, "goes %d\nstays %d\n}\n", line, line);
		buf_addf(&b, "goes %d\nstays %d\n}\n", 4999 - line, line);
	}
	assert_in_range(check_diff(&a, &b), 9990, 10002);
}

TEST(edits_all_over_a_long_text_are_found_exactly)
{
	for (int distinct = 0; distinct < 2; distinct++) {
		struct buf a = { 0 }, b = { 0 };

		for (int line = 0; line < 300000; line++) {
			buf_addf(&a, "%.0d\n", distinct * line);
			buf_addf(&b, "%.0d\n", distinct * line);
			if (line % 70 == 0)
				buf_adds(pick(2) ? &a : &b, "x");
		}
		assert_false(distinct && is_approximate(&a, &b));
		assert_true(check_diff(&a, &b) >= 300000 - 300000 / 70 - 1);
	}
}

TEST(a_long_insertion_hides_no_line_behind_it)
{
	struct buf a = { 0 }, b = { 0 };

	for (int line = 0; line < 200000; line++)
		buf_addf(&b, "new %d\n", line);
	for (int line = 0; line < 100000; line++) {
		buf_addf(&a, "old %d\n", line);
		buf_addf(&b, "old %d\n", line);
	}
	buf_adds(&b, "last\n");
	assert_false(is_approximate(&a, &b));
	assert_int_equal(check_diff(&a, &b), 100000);
}

TEST(a_hunk_has_three_lines_of_context)
{
	struct buf patch = { 0 };
	struct span a = span_of("1\n2\n3\n4\n5\n");

	diff_unified(&patch, a, a);
	diff_unified(&patch, a, span_take(a, a.n - 1));
	assert_string_equal(buf_str(&patch),
			    "@@ -2,4 +2,4 @@\n 2\n 3\n 4\n-5\n+5\n"
			    "\\ No newline at end of file\n");
	buf_release(&patch);
}

TEST(utf16_is_text_and_nuls_are_not)
{
	struct lines l;

	assert_false(lines_init(&l, BYTES("a\n\0b")));
	assert_int_equal(l.n, 0);
	assert_true(lines_init(&l, BYTES("\xff\xfex\0\r\0\n\0y\0")));
	assert_int_equal(l.n, 2);
	assert_true(span_is(line_text(l.v[0]), "x"));
	lines_release(&l);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(small_diffs_are_shortest_and_apply),
		RUN(scattered_edits_give_hunks_that_apply),
		RUN(lines_that_one_side_lacks_do_not_count_against_the_cap),
		RUN(a_diff_that_may_not_be_the_shortest_says_so_and_applies),
		RUN(thousands_of_moves_leave_the_other_lines_paired),
		RUN(edits_all_over_a_long_text_are_found_exactly),
		RUN(a_long_insertion_hides_no_line_behind_it),
		RUN(a_hunk_has_three_lines_of_context),
		RUN(utf16_is_text_and_nuls_are_not),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
