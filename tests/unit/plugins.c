#include "tests/unit/check.h"

#include "scanner/base/semver.h"
#include "scanner/load/path_filter.h"

static const char *yes_no(bool value)
{
	return value ? "yes" : "no";
}

TEST(versions_follow_their_precedence)
{
	static const char *const rising[] = {
		"0.9.9",      "1.0.0-1",     "1.0.0-alpha", "1.0.0-alpha.1",
		"1.0.0-rc.2", "1.0.0-rc.10", "1.0.0",	    "1.0.0+b1",
		"1.9.0",      "1.10.0",	     "abc123",
	};

	for (size_t i = 0; i < LEN(rising); i++)
		for (size_t j = 0; j < LEN(rising); j++)
			assert_int_equal(
				COMPARE(semver_compare(rising[i], rising[j]),
					0),
				COMPARE(i, j));
	assert_true(semver_compare("1.9.0", "1.010.0") > 0);
	assert_true(semver_compare("1.9", "1.10") > 0);
}

TEST(ranges_hold_their_versions)
{
	static const char *const rows[][3] = {
		{ "1.4.0", "^1.2", "yes" },	{ "2.0.0", "^1.2", "no" },
		{ "1.1.9", "^1.2", "no" },	{ "0.3.0", "^0.2.1", "no" },
		{ "0.2.5", "^0.2.1", "yes" },	{ "1.2.9", "~1.2.3", "yes" },
		{ "1.3.0", "~1.2.3", "no" },	{ "1.9.0", "~1", "yes" },
		{ "2.0.0", ">= 1 <3", "yes" },	{ "3.0.0", ">=1 <3", "no" },
		{ "1.9.0", ">1", "no" },	{ "1.9.0", "<=1", "yes" },
		{ "2.1.0", "1.x || 2", "yes" }, { "2.5.0", "1 - 2", "yes" },
		{ "1.2.3", "=v1.2.3", "yes" },	{ "1.2.4", "1.2.3", "no" },
		{ "1.2.3", "*", "yes" },	{ "", "*", "no" },
		{ "1.2.3", "latest", "no" },	{ "1.2.3", ">=", "no" },
	};
	int wrong = 0;

	for (size_t i = 0; i < LEN(rows); i++)
		wrong += differs(
			rows[i][1],
			yes_no(semver_satisfies(rows[i][0], rows[i][1])),
			rows[i][2]);
	assert_int_equal(wrong, 0);
}

TEST(declared_paths_resolve_by_their_text)
{
	static const char *const rows[][2] = {
		{ "./", "/a/b" },	  { "x//y/", "/a/b/x/y" },
		{ "./x/../y", "/a/b/y" }, { "../../../c", "/c" },
		{ "/c/..", "/" },	  { "~/x", "/a/b/~/x" },
	};
	int wrong = 0;

	for (size_t i = 0; i < LEN(rows); i++) {
		char *got = path_resolve("/a/b", rows[i][0]);

		wrong += differs(rows[i][0], got, rows[i][1]);
		free(got);
	}
	assert_int_equal(wrong, 0);
}

TEST(filters_apply_in_their_order_of_strength)
{
	static const char *const rows[][2] = {
		{ "", "yes" },
		{ "'other'", "no" },
		{ "'other','skills/*'", "yes" },
		{ "'!t*'", "no" },
		{ "'!skills/**'", "no" },
		{ "'!/kit/**/SKILL.md'", "no" },
		{ "'+./skills/tea','!tea'", "yes" },
		{ "'+tea','!tea'", "no" },
		{ "'-skills/tea/SKILL.md','+skills/tea'", "no" },
		{ "'-skills/*',3", "yes" },
	};
	int wrong = 0;

	for (size_t i = 0; i < LEN(rows); i++) {
		char *text = xformat("{'list':[%s]}", rows[i][0]);
		json_object *o = json_parse(span_of(text), NULL);
		bool kept =
			path_filter_keeps(json_get(o, "list"), SELECTS_ALL,
					  "/kit", "/kit/skills/tea/SKILL.md");

		assert_non_null(o);
		wrong += differs(text, yes_no(kept), rows[i][1]);
		json_object_put(o);
		free(text);
	}
	assert_int_equal(wrong, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(versions_follow_their_precedence),
		RUN(ranges_hold_their_versions),
		RUN(declared_paths_resolve_by_their_text),
		RUN(filters_apply_in_their_order_of_strength),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
