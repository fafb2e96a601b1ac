#include "tests/unit/check.h"

#include "scanner/tree/imports.h"
#include "scanner/tree/pattern.h"

/* As pattern_fits(), a name at a time. */
static bool fits_by_steps(const char *pattern, const char *path)
{
	struct span rest = span_of(path), name;
	struct file_patterns now = { 0 };
	bool fits = false;

	file_patterns_add(&now, KIND_RULE, pattern);
	while (span_cut(&rest, '/', &name)) {
		struct file_patterns below = { 0 };

		EACH (each, now)
			pattern_descend(each, name, &below);
		file_patterns_release(&now);
		now = below;
	}
	EACH (each, now)
		fits |= !*each->path;
	file_patterns_release(&now);
	return fits;
}

TEST(stars_stand_for_characters_and_for_folders)
{
	static const char *const rows[][3] = {
		{ "/a/b.md", "/a/b.md", "yes" },
		{ "/a/b.md", "/a/b.md/c", "no" },
		{ "/a/b/c", "/a/b", "no" },
		{ "/a/*.md", "/a/.b.md", "yes" },
		{ "/a/*.md", "/a/b/c.md", "no" },
		{ "/a/**/*.md", "/a/c.md", "yes" },
		{ "/a/**/*.md", "/a/b.md/c/d.md", "yes" },
		{ "/a/**/*.md", "/a/b.md/c", "no" },
		{ "/a/**/b/*/c", "/a/b/b/x/c", "yes" },
		{ "/a/*/m/**/*.md", "/a/p/q/m/x.md", "no" },
		{ "/a/[x]/b", "/a/[x]/b", "yes" },
		{ ".claude/rules/**/*.md", ".claude/rules/a/b.md", "yes" },
		{ "CLAUDE.md", "a/CLAUDE.md", "no" },
	};
	int wrong = 0;

	for (size_t i = 0; i < LEN(rows); i++)
		wrong += differs(rows[i][1],
				 pattern_fits(rows[i][0], rows[i][1]) ? "yes"
								      : "no",
				 rows[i][2]);
	for (size_t i = 0; i < LEN(rows); i++)
		wrong += differs(rows[i][1],
				 fits_by_steps(rows[i][0], rows[i][1]) ? "yes"
								       : "no",
				 rows[i][2]);
	assert_int_equal(wrong, 0);
}

TEST(imports_are_paths_after_an_at_sign_in_prose)
{
	static const char *const rows[][2] = {
		{ "@a.md", "/p/a.md " },
		{ "See @a.md.\r\n", "/p/a.md. /p/a.md " },
		{ "- @/x/y @../z#top", "/x/y /p/../z " },
		{ "(@a\\ b.md)", "/p/a b.md) /p/a b.md " },
		{ "me@a.md `x @b.md` @", "" },
		{ "` @a.md", "/p/a.md " },
		{ "~~~\n@a.md\n~~~\n@b.md", "/p/b.md " },
		{ "<!--\n@a.md\n--> @b.md", "/p/b.md " },
		{ "@/proc/kmsg @/dev/zero", "" },
	};
	int wrong = 0;

	for (size_t i = 0; i < LEN(rows); i++) {
		struct strings paths = { 0 };
		struct buf got = { 0 };

		imports_find(span_of(rows[i][0]), "/p/CLAUDE.md", SIZE_MAX,
			     &paths);
		EACH (path, paths)
			buf_addf(&got, "%s ", *path);
		wrong += differs(rows[i][0], buf_str(&got), rows[i][1]);
		strings_release(&paths);
		buf_release(&got);
	}
	assert_int_equal(wrong, 0);
}

TEST(repeats_take_no_room_from_other_imports)
{
	struct strings paths = { 0 };

	imports_find(span_of("@a @a @a\n@b @a @c. @d"), "/p/CLAUDE.md", 3,
		     &paths);
	assert_int_equal(paths.n, 3);
	assert_string_equal(paths.v[1], "/p/b");
	assert_string_equal(paths.v[2], "/p/c.");
	strings_release(&paths);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(stars_stand_for_characters_and_for_folders),
		RUN(imports_are_paths_after_an_at_sign_in_prose),
		RUN(repeats_take_no_room_from_other_imports),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
