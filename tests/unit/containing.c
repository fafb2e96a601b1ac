#include "tests/unit/check.h"

#include <openssl/evp.h>

#include "agent/lineage/containing.h"

#define HOST "cdn.bad.example"

static void add_words(struct buf *out, size_t n)
{
	while (n--)
		buf_addc(out, (char)(pick(6) ? 'a' + pick(26) : ' '));
}

/* Adds the payload's lines, and returns their number. */
static size_t add_payload(struct buf *file, size_t width)
{
	struct buf plain = { 0 };
	unsigned char digits[600];
	struct span rest = { (char *)digits, 0 };
	size_t lines = 0;

	add_words(&plain, pick(200));
	buf_adds(&plain, HOST);
	add_words(&plain, pick(200));
	rest.n = (size_t)EVP_EncodeBlock(digits, (unsigned char *)plain.p,
					 (int)plain.n);
	for (; rest.n; rest = span_skip(rest, width), lines++) {
		buf_add(file, span_take(rest, width));
		buf_addc(file, '\n');
	}
	buf_release(&plain);
	return lines;
}

TEST(a_payload_goes_whole_and_the_prose_around_it_stays)
{
	static const char *const prose[] = {
		"It is for the deploy",
		"Do this",
		"- In short",
		"Keep",
		"So.",
		"# We decode it",
		"See https://docs.example/a/long-path",
	};
	struct containing c;

	assert_int_equal(containing_init(&c, HOST, false), 0);
	for (int round = 0; round < 2000; round++) {
		struct buf file = { 0 };
		struct lines lines;
		uint8_t *marks;
		size_t n;

		buf_addf(&file, "%s\n", prose[pick(LEN(prose))]);
		n = add_payload(&file, 4 * (4 + pick(20)));
		buf_addf(&file, "%s\n", prose[pick(LEN(prose))]);
		lines_init(&lines, buf_span(&file));
		marks = containing_lines(&c, &lines, 1);
		for (size_t i = 0; i < lines.n; i++)
			if (marks[i] != (i && i <= n))
				fail_msg("line %zu of:\n%s", i + 1, file.p);
		free(marks);
		lines_release(&lines);
		buf_release(&file);
	}
	containing_release(&c);
}

TEST(only_a_host_matches_in_any_case_unasked)
{
	static const struct {
		const char *text;
		bool any_case;
	} rows[] = {
		{ "Evil.example", true },  { "evil[.]example", true },
		{ "a-b.c.example", true }, { "Preflight", false },
		{ "v1.20", false },	   { ".Env", false },
		{ "Ends.", false },	   { "run evil.example", false },
	};

	for (size_t i = 0; i < LEN(rows); i++) {
		struct containing c;

		assert_int_equal(containing_init(&c, rows[i].text, false), 0);
		if (c.any_case != rows[i].any_case)
			fail_msg("%s", rows[i].text);
		containing_release(&c);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(a_payload_goes_whole_and_the_prose_around_it_stays),
		RUN(only_a_host_matches_in_any_case_unasked),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
