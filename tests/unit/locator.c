#include "agent/forget/locator_spec.h"
#include "tests/unit/check.h"

TEST(a_locator_is_found_in_any_spelling_and_nowhere_else)
{
	/* What was typed, a stored text, and the part of it that is erased. */
	static const char *const rows[][3] = {
		{ "https://h.example/a", "http://WWW.h.example/a/", "*" },
		{ "https://h.example/a", "web/example/h/:/a", "*" },
		{ "https://h.example/a", "See h.example/a.", "h.example/a" },
		{ "https://h.example/a", "https://h.example/ab", NULL },
		{ "https://h.example/a", "https://h.example/a/b", NULL },
		{ "https://h.example/a/*", "https://h.example/a/b?c=1", "*" },
		{ "https://h.example/a",
		  "https://go.example/?to=https%3A%2F%2Fh.example%2Fa&n=1",
		  "*" },
		{ "h.example", "https://docs.h.example:8443/x", "*" },
		{ "h.example", "https://oh.example/", NULL },
		{ "h.example", "A Name <name@h.example>", NULL },
		{ "git@h.example:Team/Kit.git", "https://h.example/team/kit",
		  "*" },
		{ "https://h.example/team/kit", "git@h.example:Team/Kit.git",
		  "*" },
		{ "team/kit", "https://github.com/team/kit", "*" },
		{ "/no/a b", "/no/a b/c", "*" },
		{ "/no/a b", "cannot read '/no/a b/c': why", "/no/a b/c" },
		{ "/no/a b", "file:///no/a%20b", "*" },
		{ "/no/a b", "/no/a bc", NULL },
		{ "/no/a b", "/else/no/a b", NULL },
		{ "/no/100%", "/no/100%25/x", "*" },
		{ "/no/bin", "tool/no/bin/run", "*" },
	};
	int wrong = 0;

	for (size_t i = 0; i < LEN(rows); i++) {
		const char *text = rows[i][1], *want = rows[i][2];
		struct locator_hit hit = { 0 };
		struct locator_finder finder;
		struct locator_spec spec;
		char *got = NULL;

		assert_int_equal(locator_spec_parse(&spec, rows[i][0]), 0);
		locator_finder_init(&finder, &spec);
		if (locator_find(&finder, span_of(text), false, &hit))
			got = span_dup(hit.text);
		wrong += differs(text, got, str_eq(want, "*") ? text : want);
		free(got);
		free(hit.address);
		free(hit.path);
		locator_finder_release(&finder);
		locator_spec_release(&spec);
	}
	assert_int_equal(wrong, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(a_locator_is_found_in_any_spelling_and_nowhere_else),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
