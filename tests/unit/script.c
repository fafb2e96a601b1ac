/* Finding the tool calls in a script. */
#include "scanner/harness/script.h"

#include "tests/unit/check.h"

/* Lists each use of a tool with its "cmd", or with "?" if that is not known. */
static void list_calls(struct buf *out, const char *text)
{
	struct span script = span_of(text), name;
	json_object *arguments;

	while (script_next_call(&script, &name, &arguments)) {
		buf_addf(out, "%.*s(%s)", (int)name.n, name.p,
			 arguments ? json_text(arguments, "cmd").p : "?");
		json_object_put(arguments);
	}
}

static void only_literal_arguments_are_known(void **state)
{
	static const char *const cases[][2] = {
		{ "text(await tools.a({cmd: 'x'}))", "a(x)" },
		{ "tools.a ( {\"cmd\": \"}\\n\", n: {m: 1},} )", "a(}\n)" },
		{ "tools.a({cmd: `\"x\"\n\\`\\${y}\\t`})",
		  "a(\"x\"\n`${y}\t)" },
		{ "tools.a({cmd: `${x}`}); tools.b({cmd: 'y'})", "a(?)b(y)" },
		{ "tools.a({cmd: 'x' + y}); tools.b({cmd})", "a(?)b(?)" },
		{ "all.map(tools.a)", "a(?)" },
		{ "tools.a(`tools.b({cmd: 'x'})`)", "a(?)" },
		{ "// it's tools.a()\n/* tools.b() */ mytools.c()", "" },
		{ "/'/.test(x)\ntools.a({cmd: 'x'})", "a(x)" },
		{ "tools.a({cmd: `x\\", "a(?)" },
		{ "tools.", "(?)" },
	};

	(void)state;
	for (size_t i = 0; i < LEN(cases); i++) {
		struct buf calls = { 0 };

		list_calls(&calls, cases[i][0]);
		assert_string_equal(buf_str(&calls), cases[i][1]);
		buf_release(&calls);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(only_literal_arguments_are_known),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
