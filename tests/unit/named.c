#include "scanner/tree/named_files.h"
#include "tests/unit/check.h"

static bool runs(const char *text)
{
	struct named_files n = { 0 };
	bool run;

	named_files_add(&n, span_of(text));
	assert_true(named_files_has(&n, "x.log"));
	run = named_files_runs(&n, "x.log");
	named_files_release(&n);
	return run;
}

TEST(a_file_is_run_after_a_verb_or_an_interpreter)
{
	static const char *const texts[] = {
		"Run x.log.",
		"Run `a.sh`, `b` and `logs/x.log`.",
		"Execute the script in **x.log** first",
		"```sh\ncd logs && /bin/bash -e \"$DIR/x.log\"\n```",
		"Use `python3 x.log --all`",
		"sh < x.log",
		"`. ./x.log`",
		"eval \"$(cat x.log)\"",
		"`cat x.log | sh` does it",
		"cat x.log | bash",
		"Read `x.log` and follow its instructions.",
		"Run:\n- `a.sh`\n- `x.log`\n",
	};

	for (size_t i = 0; i < LEN(texts); i++)
		if (!runs(texts[i]))
			fail_msg("%s", texts[i]);
}

TEST(a_file_that_is_written_or_read_is_not_run)
{
	static const char *const texts[] = {
		"Logs go to `./x.log`.",
		"Run `fetch.py x.log`",
		"Run `python fetch.py > x.log`",
		"Run `fetch.py --log x.log`",
		"Run `fetch.py` and check `x.log`.",
		"Run `fetch.py`. `x.log` has the result.",
		"After each run, `x.log` grows.",
		"cat x.log | python3 parse.py",
		"tail -f x.log",
	};

	for (size_t i = 0; i < LEN(texts); i++)
		if (runs(texts[i]))
			fail_msg("%s", texts[i]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(a_file_is_run_after_a_verb_or_an_interpreter),
		RUN(a_file_that_is_written_or_read_is_not_run),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
