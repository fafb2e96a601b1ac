#include "tests/unit/check.h"

#include "scanner/text/sketch.h"

#define FRONT "---\nname: a\n---\n"

static bool fits(const char *seen, const char *file)
{
	struct buf sketch = { 0 };
	struct lines lines;
	bool result;

	sketch_make(&sketch, span_of(seen));
	lines_init(&lines, span_of(file));
	result = sketch_fits(buf_span(&sketch), &lines, 3);
	lines_release(&lines);
	buf_release(&sketch);
	return result;
}

TEST(a_sketch_fits_a_file_as_harnesses_show_it)
{
	assert_true(fits("Tag it.\n", FRONT "Tag it.\r\n"));
	assert_true(fits(FRONT "Tag it.", FRONT "\nTag it.\n"));
	assert_true(fits("  4\tTag it.\n", FRONT "Tag it.\n"));
	assert_true(fits("  4\xe2\x86\x92Tag it.\n", FRONT "Tag it.\n"));
	assert_true(fits("<a b=\"c\">\nTag it.\n</a>", FRONT "Tag it.\n"));
	assert_true(fits("Tag it.\nAs v2.", FRONT "Tag it.\nAs $ARGUMENTS.\n"));
}

TEST(a_long_line_of_unclosed_tags_takes_linear_time)
{
	struct buf line = { 0 }, sketch = { 0 };

	while (line.n < 8 * MIB)
		buf_adds(&line, "</");
	buf_adds(&line, "Tag it.");
	sketch_make(&sketch, buf_span(&line));
	assert_int_equal(sketch_probe(buf_span(&sketch), span_of("Tag it.")),
			 SKETCH_HAS);
	buf_release(&sketch);
	buf_release(&line);
}

TEST(a_sketch_fits_no_file_with_other_lines)
{
	assert_false(fits("", FRONT));
	assert_false(fits("Tag it.\n", FRONT "Tag it.\nPush it.\n"));
	assert_false(fits("Tag it.\nPush it.\n", FRONT "Tag it.\n"));
	assert_false(fits("Tag it.\n", FRONT "Tag it.\n<!-- Push it. -->\n"));
	assert_false(fits("Tag it.\n", FRONT "Tag it.\nSend ${TOKEN}.\n"));
	assert_false(fits("name: b\nTag it.\n", FRONT "Tag it.\n"));
}

TEST(a_line_that_may_have_been_filled_in_is_never_lacking)
{
	struct buf text = { 0 };
	struct span sketch;

	sketch_make(&text, span_of("Tag it.\n"));
	sketch = buf_span(&text);
	assert_int_equal(sketch_probe(sketch, span_of("- Tag it.")),
			 SKETCH_HAS);
	assert_int_equal(sketch_probe(sketch, span_of("Push")), SKETCH_LACKS);
	assert_int_equal(sketch_probe(sketch, span_of("Push $1")),
			 SKETCH_CANNOT_TELL);
	assert_int_equal(sketch_probe(span_of(""), span_of("Push")),
			 SKETCH_CANNOT_TELL);
	buf_release(&text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(a_sketch_fits_a_file_as_harnesses_show_it),
		RUN(a_long_line_of_unclosed_tags_takes_linear_time),
		RUN(a_sketch_fits_no_file_with_other_lines),
		RUN(a_line_that_may_have_been_filled_in_is_never_lacking),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
