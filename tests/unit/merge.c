#include "tests/unit/check.h"

#include "scanner/text/merge.h"

/* The texts are written with '|' for the end of a line. */
struct text {
	struct buf bytes;
	struct lines lines;
};

static void text_init(struct text *t, const char *spelled)
{
	*t = (struct text){ 0 };
	for (; *spelled; spelled++)
		buf_addc(&t->bytes, (char)(*spelled == '|' ? '\n' : *spelled));
	assert_true(lines_init(&t->lines, buf_span(&t->bytes)));
}

static char *merge(const char *before, const char *after, const char *now)
{
	const char *spelled[] = { before, after, now };
	struct merged_lines merged = { 0 };
	struct buf out = { 0 };
	struct text t[3];
	size_t next = 0;
	bool *taken;

	for (size_t i = 0; i < LEN(t); i++)
		text_init(&t[i], spelled[i]);
	taken = merge_find_taken(&t[0].lines, &t[1].lines);
	merge_back(&merged, &t[0].lines, &t[1].lines, &t[2].lines);
	EACH (line, merged) {
		const struct text *from = &t[line->restored ? 0 : 2];

		/* No line of today's is repeated or moved. */
		assert_true(line->restored ? taken[line->index]
					   : line->index >= next);
		next = line->restored ? next : line->index + 1;
		buf_add(&out, line_text(from->lines.v[line->index]));
		buf_addc(&out, '|');
	}
	for (size_t i = 0; i < LEN(t); i++) {
		lines_release(&t[i].lines);
		buf_release(&t[i].bytes);
	}
	free(merged.v);
	free(taken);
	return buf_detach(&out);
}

static int merges_to(const char *before, const char *after, const char *now,
		     const char *want)
{
	char *got = merge(before, after, now);
	char *input = xformat("%s -> %s -> %s", before, after, now);
	int wrong = differs(input, got, want);

	free(input);
	free(got);
	return wrong;
}

TEST(lines_go_back_beside_their_neighbours)
{
	static const char *const rows[][4] = {
		{ "a|X x|b|", "a|b|", "n|a|b|m|", "n|a|X x|b|m|" },
		{ "a|X x|b|", "a|b|", "a|n|b|", "a|X x|n|b|" },
		/* One neighbour is gone, then the other, then both. */
		{ "a|X x|b|", "a|b|", "n|b|", "n|X x|b|" },
		{ "a|X x|b|", "a|b|", "a|n|", "a|X x|n|" },
		{ "a|b|X x|c|d|", "a|b|c|d|", "a|n|d|", "a|X x|n|d|" },
		{ "X x|a|Y y|", "a|", "n|a|m|", "n|X x|a|Y y|m|" },
		{ "X x|a|Y y|", "a|", "", "X x|Y y|" },
		{ "X x|", "", "n|", "X x|n|" },
		/* A line that is back already, wherever and however spaced. */
		{ "a|X x|Y y|b|", "a|b|", "a|b|  X x|", "a|Y y|b|  X x|" },
		{ "X x|a|X x|", "X x|a|", "X x|a|n|", "X x|a|X x|n|" },
		/* Fences come back with their code, and only once. */
		{ "a|```|X x|```|", "a|", "a|```|n|```|",
		  "a|```|X x|```|```|n|```|" },
		{ "a||```|X x|```|", "a|", "a||```|X x|```|n|",
		  "a||```|X x|```|n|" },
		/* A remnant makes way, unless it has been edited. */
		{ "a|r X x|b|", "a|r|b|", "n|a|r|b|", "n|a|r X x|b|" },
		{ "a|r X x|b|", "a|r|b|", "a|r n|b|", "a|r X x|r n|b|" },
		{ "r X x|a|Y y|", "r|a|", "r|a|n|", "r X x|a|Y y|n|" },
	};
	int wrong = 0;

	for (size_t i = 0; i < LEN(rows); i++)
		wrong += merges_to(rows[i][0], rows[i][1], rows[i][2],
				   rows[i][3]);
	assert_int_equal(wrong, 0);
}

static const char *any_line(void)
{
	static const char *const lines[] = { "|",    "```|", "a|",
					     "b b|", "c c|", "d d|" };

	return lines[pick(LEN(lines))];
}

TEST(a_text_that_is_unedited_or_was_put_back_by_hand_ends_as_it_began)
{
	for (int round = 0; round < 2000; round++) {
		struct buf before = { 0 }, after = { 0 }, other = { 0 };
		const char *whole, *part;

		for (size_t n = pick(12); n; n--) {
			const char *line = any_line();

			buf_adds(&before, line);
			buf_adds(&after, pick(3) ? line : "");
			buf_adds(&other, pick(3) ? line : any_line());
		}
		whole = buf_str(&before);
		part = buf_str(&after);
		assert_false(merges_to(whole, part, part, whole));
		assert_false(merges_to(whole, part, whole, whole));
		free(merge(whole, part, buf_str(&other)));
		buf_release(&before);
		buf_release(&after);
		buf_release(&other);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(lines_go_back_beside_their_neighbours),
		RUN(a_text_that_is_unedited_or_was_put_back_by_hand_ends_as_it_began),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
