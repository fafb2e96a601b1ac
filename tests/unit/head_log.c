#include "tests/unit/check.h"

#include "scanner/git/head_log.h"

/* Entry N moves from commit N to N + 1 at second N. Returns "p0-2 s2-3". */
static char *moves_of(const char *messages)
{
	struct span rest = span_of(messages), message;
	struct buf log = { 0 }, out = { 0 };
	struct strings remotes = { 0 };
	struct head_moves moves = { 0 };

	strings_add(&remotes, "origin");
	for (int i = 0; span_cut(&rest, '|', &message); i++)
		buf_addf(&log, "%d %d A B <a@b> %d +0000\t%.*s\n", i, i + 1, i,
			 (int)message.n, message.p);
	head_log_moves(buf_span(&log), &remotes, &moves);
	EACH (m, moves)
		buf_addf(&out, "%s%c%s-%s", out.n ? " " : "",
			 m->pull ? 'p' : 's', m->old.s, m->new.s);
	free(moves.v);
	strings_release(&remotes);
	buf_release(&log);
	return buf_detach(&out);
}

TEST(pulls_are_told_from_switches)
{
	static const char *const rows[][2] = {
		{ "clone: from x|commit: pull it|commit (amend): x", "" },
		{ "pull: Fast-forward|checkout: moving from a to b",
		  "p0-1 s1-2" },
		{ "merge origin/main: Fast-forward|merge fix/origin: x",
		  "p0-1 s1-2" },
		{ "reset: moving to @{upstream}|reset: moving to HEAD~",
		  "p0-1 s1-2" },
		{ "pull -r (start): checkout 1|commit (amend): x|"
		  "rebase (continue): x|rebase (finish): returning",
		  "p0-4" },
		{ "rebase (start): checkout main|rebase (pick): x|"
		  "rebase (finish): returning",
		  "s0-3" },
		{ "rebase (start): checkout origin/a|checkout: moving",
		  "s1-2" },
		{ "commit (merge): Merge branch 'a' of host:x|"
		  "commit (merge): Merge branch 'a'",
		  "p0-1 s1-2" },
	};
	int wrong = 0;

	for (size_t i = 0; i < LEN(rows); i++) {
		char *got = moves_of(rows[i][0]);

		wrong += differs(rows[i][0], got, rows[i][1]);
		free(got);
	}
	assert_int_equal(wrong, 0);
}

TEST(damaged_lines_are_passed_over)
{
	struct strings remotes = { 0 };
	struct head_moves moves = { 0 };

	head_log_moves(span_of("\n\t\n1\tpull\n1 2\n"
			       "11111111111111111111111111111111111111111 2 "
			       "A <a> 1 +0000\tpull\n"),
		       &remotes, &moves);
	assert_int_equal(moves.n, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(pulls_are_told_from_switches),
		RUN(damaged_lines_are_passed_over),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
