#include "tests/unit/check.h"

#include <unistd.h>

#include "agent/hook/screen.h"
#include "agent/revoke/gate_paths.h"
#include "scanner/base/file.h"

#define COMMANDS 20000

static char *home, *project;

static int make_tree(void **state __attribute__((unused)))
{
	static const char *const folders[] = { "app/src/lib", "app/two words",
					       "app/it's", "skills/ship/bin" };
	static const char *const links[][2] = {
		{ "../../skills/ship/bin", "app/src/tools" },
		{ "../../skills/ship/SKILL.md", "app/two words/notes.md" },
		{ "../../skills", "app/it's/all" },
		{ "src/lib", "app/short" },
	};
	FILE *skill;

	home = make_scratch_folder();
	project = path_join(home, "app");
	if (setenv("HOME", home, 1) < 0 || chdir(home) < 0)
		return -1;
	for (size_t i = 0; i < LEN(folders); i++)
		file_mkdirs(folders[i], 0700);
	for (size_t i = 0; i < LEN(links); i++)
		if (symlink(links[i][0], links[i][1]) < 0)
			return -1;
	skill = fopen("skills/ship/SKILL.md", "w");
	return skill ? fclose(skill) : -1;
}

static json_object *call(const char *command)
{
	json_object *input = json_object_new_object();

	json_set_str(input, "cwd", project);
	json_set_str(json_set_object(input, "tool_input"), "command", command);
	return input;
}

static bool passes(json_object *input)
{
	char *text = span_dup(json_dump(input));
	bool passed = screen_passes(text, "/", home);

	free(text);
	return passed;
}

static bool reaches_skill(json_object *input)
{
	char *skill = path_join(home, "skills/ship");
	struct strings paths = { 0 };
	bool reaches = false;

	gate_paths_find(&paths, input, project);
	EACH (path, paths)
		reaches |= path_below(*path, skill) != NULL;
	strings_release(&paths);
	free(skill);
	return reaches;
}

TEST(everyday_commands_pass)
{
	static const char *const commands[] = {
		"ls -la",
		"make -C src/lib test 2>&1 | tail -n 20",
		"cd short && git commit -m \"Ship it\"",
		"grep -rn 'a b' src > out.txt\ncat out.txt",
	};

	for (size_t i = 0; i < LEN(commands); i++) {
		json_object *input = call(commands[i]);

		assert_true(passes(input));
		json_object_put(input);
	}
}

TEST(a_name_or_odd_json_is_sent_on)
{
	static const char *const inputs[] = {
		"{\"tool_input\":{\"skill\":\"a\"}}",
		"{\"tool_input\":{\"name\" :\"a\"}}",
		"{\"tool_input\":{\"sk\\u0069ll\":\"a\"}}",
		"{\"command_name\":\"a\"}",
		"{\"prompt\":\"a\"}",
		"{'prompt':'a'}",
		"{\"workspace_roots\":[\"/\"]}",
		"{\"cwd\":\"/\",\"cwd\":null}",
		"{\"cwd\":\"skills\"}",
		"{\"tool_input\":{\"command\":\"\\u0061\"}}",
		"{\"tool_input\":{\"command\":\"a\\",
		"{\"tool_input\":{",
	};

	assert_true(screen_passes("{}", project, home));
	for (size_t i = 0; i < LEN(inputs); i++)
		if (screen_passes(inputs[i], project, home))
			fail_msg("%s", inputs[i]);
}

TEST(nothing_passes_in_which_the_gate_finds_a_skill)
{
	static const char *const verbs[] = { "cat ",	"cd ", "cd; cat ",
					     "git -C ", "sh ", "sort -o",
					     "" };
	static const char *const names[] = {
		"src",	     "tools", "lib",	  "short",    "'two words'",
		"to\"ol\"s", "..",    "~",	  "skills",   "ship",
		"\"it's\"",  "all",   "notes.md", "SKILL.md", "bin",
		"app",	     ".",     "absent",	  NULL
	};
	static const char *const joints[] = {
		"/", "/", "/", "/", " ", "'", ""
	};
	size_t passed = 0, reached = 0;

	for (size_t i = 0; i < COMMANDS; i++) {
		struct buf line = { 0 };
		json_object *input;
		bool pass, reach;

		for (size_t commands = 1 + pick(2); commands; commands--) {
			buf_adds(&line, verbs[pick(LEN(verbs))]);
			for (size_t n = 1 + pick(3); n; n--) {
				const char *name = names[pick(LEN(names))];

				buf_adds(&line, name ? name : home);
				if (n > 1)
					buf_adds(&line,
						 joints[pick(LEN(joints))]);
			}
			buf_adds(&line, commands > 1 ? " && " : "");
		}
		input = call(buf_str(&line));
		passed += pass = passes(input);
		reached += reach = reaches_skill(input);
		if (pass && reach)
			fail_msg("%s", buf_str(&line));
		json_object_put(input);
		buf_release(&line);
	}
	assert_true(passed > COMMANDS / 10);
	assert_true(reached > COMMANDS / 1000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(everyday_commands_pass),
		RUN(a_name_or_odd_json_is_sent_on),
		RUN(nothing_passes_in_which_the_gate_finds_a_skill),
	};

	return cmocka_run_group_tests(tests, make_tree, NULL);
}
