#include "tests/unit/check.h"

#include "scanner/base/clock.h"
#include "scanner/base/file.h"
#include "scanner/git/layout.h"

static void touch(const char *top, struct span name)
{
	char *path = xformat("%s/.git/%.*s", top, (int)name.n, name.p);
	char *dir = xstrdup(path);

	path_up(dir);
	assert_int_equal(file_mkdirs(dir, 0700), 0);
	assert_int_equal(file_replace(path, span_of(""), 0600), 0);
	free(dir);
	free(path);
}

TEST(the_git_folder_shows_the_operation)
{
	static const char *const rows[][2] = {
		{ "HEAD ORIG_HEAD REBASE_HEAD", NULL },
		{ "HEAD BISECT_LOG", "bisect" },
		{ "HEAD BISECT_LOG MERGE_HEAD", "merge" },
		{ "HEAD index.lock", "update of the index" },
		{ "HEAD HEAD.lock MERGE_HEAD", "update of HEAD" },
		{ "HEAD MERGE_HEAD", "merge" },
		{ "HEAD MERGE_HEAD rebase-merge/done", "rebase" },
		{ "HEAD rebase-apply/rebasing", "rebase" },
		{ "HEAD rebase-apply/applying", "am" },
		{ "HEAD CHERRY_PICK_HEAD sequencer/todo", "cherry-pick" },
		{ "HEAD REVERT_HEAD", "revert" },
		{ "HEAD sequencer/todo", "cherry-pick or revert" },
		{ "HEAD worktrees/other/index.lock", NULL },
	};
	int wrong = 0;

	for (size_t i = 0; i < LEN(rows); i++) {
		char *top = make_scratch_folder();
		char *skill = path_join(top, "skills/gone");
		struct span rest = span_of(rows[i][0]), name;
		struct git_operation op;

		while (span_cut(&rest, ' ', &name))
			touch(top, name);
		op = git_layout_operation(skill, 0);
		wrong += differs(rows[i][0], op.name, rows[i][1]);
		assert_int_equal(op.lock,
				 !!strstr(span_of(op.name).p, "update"));
		assert_false(git_layout_operation(skill, NEVER).lock);
		free(skill);
		free(top);
	}
	assert_int_equal(wrong, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(the_git_folder_shows_the_operation),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
