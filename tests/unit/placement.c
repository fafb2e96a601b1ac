#include "tests/unit/check.h"

#include "scanner/match/placement.h"
#include "scanner/shell/sed.h"

/* Releases the hunks. `want` has each line's tag, '~' if unsure, or else '.'.
 */
static void expect_places(struct buf *hunks, const char *text, const char *want)
{
	struct placement placement = { 0 };
	struct buf hashed = { 0 }, got = { 0 };
	struct hashed_file file;
	struct lines lines;
	struct hasher h;

	hasher_init(&h, &(struct digest){ { 1 } });
	lines_init(&lines, span_of(text));
	hashed_file_init(&file, &h, &lines);
	placement_hash_hunks(&hashed, &h, buf_span(hunks));
	placement_find(&placement, &file, buf_span(&hashed));
	memset(buf_room(&got, lines.n), '.', lines.n);
	buf_resize(&got, lines.n);
	EACH (at, placement)
		got.p[at->line] = (char)(at->sure ? at->tag : '~');
	assert_string_equal(buf_str(&got), want);
	free(placement.v);
	hashed_file_release(&file);
	lines_release(&lines);
	hasher_release(&h);
	buf_release(&hashed);
	buf_release(&got);
	buf_release(hunks);
}

static void expect_edit(const char *old, const char *new, const char *text,
			const char *want)
{
	struct buf hunks = { 0 };

	hunks_add_edit(&hunks, span_of(old), span_of(new));
	expect_places(&hunks, text, want);
}

TEST(context_tells_equal_lines_apart)
{
	expect_edit("then stop", "then stop\n\nmake",
		    "make\nthen stop\n\nmake\n", ". ++");
}

TEST(an_edit_may_start_and_end_within_lines)
{
	expect_edit("a c", "a b\nnew line\nb c", "x\ngo a b\nnew line\nb c d\n",
		    ".>+>");
	expect_edit("five", "ten", "wait ten minutes\noften\n", "~.");
}

TEST(a_line_that_is_gone_is_nowhere)
{
	expect_edit("", "this line was cut later\n", "this line was\n\n", "..");
}

TEST(sed_shows_its_new_text)
{
	static const char *const unknown[] = { "/x/r notes", "s/a/b/e",
					       "y/a/b/", "1{p}", "s" };
	struct buf hunks = { 0 };

	assert_true(sed_hunks(
		&hunks,
		span_of("/^#/d; s|\\(x\\)|\\1 and a\\|b too|g\n$a The end.")));
	expect_places(&hunks, "x\nx and a|b too\nThe end.\n", ".>+");
	for (size_t i = 0; i < LEN(unknown); i++)
		assert_false(sed_hunks(&hunks, span_of(unknown[i])));
	buf_release(&hunks);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(context_tells_equal_lines_apart),
		RUN(an_edit_may_start_and_end_within_lines),
		RUN(a_line_that_is_gone_is_nowhere),
		RUN(sed_shows_its_new_text),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
