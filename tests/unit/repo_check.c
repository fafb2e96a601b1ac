#include "tests/unit/check.h"

#include "scanner/base/document.h"
#include "scanner/check/commands.h"
#include "scanner/git/excludes.h"

TEST(excludes_follow_gitignore)
{
	static const char *const names[] = { "undecided", "excluded",
					     "included" };
	/* The patterns, a path with a last slash for a folder, the result. */
	static const char *const rows[][3] = {
		{ "a", "b/a", "excluded" },
		{ "/a", "b/a", "undecided" },
		{ "b/a", "c/b/a", "undecided" },
		{ "a/", "a", "undecided" },
		{ "a/", "b/a/", "excluded" },
		{ "a/*", "a/b/c", "undecided" },
		{ "a/**", "a/", "undecided" },
		{ "a/**", "a/b/c", "excluded" },
		{ "a/**/b", "a/b", "excluded" },
		{ "**/a/b", "a/a/b", "excluded" },
		{ "/a**", "ab/c/d", "excluded" },
		{ "/a**/b", "ab", "excluded" },
		{ "/a**/b", "ax/y/b", "excluded" },
		{ "/?a**", "xa/b", "undecided" },
		{ "a**", "ab/c", "undecided" },
		{ "*.md\n!a.md", "a.md", "included" },
		{ "!a.md\n*.md", "a.md", "excluded" },
		{ "#a", "#a", "undecided" },
		{ "\\#a", "#a", "excluded" },
		{ "\xef\xbb\xbf[a-c]?  \r\n", "bx", "excluded" },
		{ "a\\ ", "a ", "excluded" },
		{ "!\n/\n\n", "a", "undecided" },
	};
	int wrong = 0;

	for (size_t i = 0; i < LEN(rows); i++) {
		struct span given = span_of(rows[i][1]);
		bool folder = span_ends(given, "/");
		char *path = span_dup(span_take(given, given.n - folder));
		struct git_excludes list = { 0 };

		git_excludes_add(&list, span_of(rows[i][0]));
		wrong += differs(rows[i][0],
				 names[git_excludes_match(&list, path, folder)],
				 rows[i][2]);
		git_excludes_release(&list);
		free(path);
	}
	assert_int_equal(wrong, 0);
}

/* A row has a file's name, its text, and each line with what is found there. */
static int misread(const char *const *row, enum settings_syntax syntax)
{
	struct span source = span_of(row[1]);
	struct document d = document_parse(row[0], source);
	struct set_commands found = { 0 };
	struct buf got = { 0 };
	int wrong;

	assert_non_null(d.root);
	set_commands_find(&found, d.root, source, syntax);
	EACH (c, found)
		buf_addf(&got, "%zu %s;", c->line, buf_str(&c->text));
	wrong = differs(row[1], buf_str(&got), row[2]);
	buf_release(&got);
	set_commands_release(&found);
	json_object_put(d.root);
	return wrong;
}

TEST(commands_are_decoded_and_placed)
{
	static const char *const rows[][3] = {
		{ "a.json", "{\"deny\": [\"x\"], \"url\": \"y\"}", "" },
		{ "a.json", "{\"a\": {\"command\":\n\"x \\u007c y\"}}",
		  "2 x | y;" },
		{ "a.json", "{\"args\": [\n\"long one\"],\n\"command\": \"x\"}",
		  "2 x long one;" },
		{ "a.json", "{\"a\": [{\"bash\": \"x\"},\n{\"bash\": \"x\"}]}",
		  "1 x;2 x;" },
		{ "a.json",
		  "{\"command\": {\"go\":\n{\"command\": [\"x\", \"y\"]}}}",
		  "2 x y;" },
		{ "a.json", "{\"command\": 1, \"bash\": \"\"}", "" },
		{ "a.toml", "\nnotify = ['x', 'y']\n", "2 x y;" },
		{ "a.toml", "[a]\ncommand = '''\nx\ny'''\n", "3 x\ny;" },
		{ "a.yaml", "a:\n  - command: x y\n", "2 x y;" },
	};
	int wrong = 0;

	for (size_t i = 0; i < LEN(rows); i++)
		wrong += misread(rows[i], SETTINGS_NONE);
	assert_int_equal(wrong, 0);
}

TEST(settings_are_written_out_one_by_one)
{
	static const char *const rows[][3] = {
		{ "a.json",
		  "{\"a\": {\"b\": [\n\"c\",\n\"d\"],\n\"e\":\ntrue}}",
		  "2 {\"a\": {\"b\": [\"c\"]}};3 {\"a\": {\"b\": [\"d\"]}};"
		  "4 {\"a\": {\"e\": true}};" },
		{ "a.json", "{\"deny\": [\"x\"], \"y\": \"ask\", \"z\": null}",
		  "" },
		{ "a.json", "{\"args\": [\"y\"], \"command\": \"x\"}",
		  "1 x y;" },
		{ "a.json", "{\"bash\": \"allow\"}",
		  "1 {\"bash\": \"allow\"};" },
		{ "a.toml", "# on\n[a]\non = true\n[[b]]\non = false\n",
		  "3 a.on = true;5 b = [{on = false}];" },
	};
	int wrong = 0;

	for (size_t i = 0; i < LEN(rows); i++)
		wrong += misread(rows[i], str_eq(rows[i][0], "a.toml")
						  ? SETTINGS_TOML
						  : SETTINGS_JSON);
	assert_int_equal(wrong, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(excludes_follow_gitignore),
		RUN(commands_are_decoded_and_placed),
		RUN(settings_are_written_out_one_by_one),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
