#include "tests/unit/check.h"

#include <sys/stat.h>
#include <unistd.h>

#include "scanner/base/file.h"
#include "scanner/git/client.h"
#include "scanner/git/repository.h"

#define REMOTE "[remote \"origin\"]\nurl = https://a.example/b/c\n"

static void put(const char *path, const char *text)
{
	FILE *f = fopen(path, "w");

	assert_non_null(f);
	fputs(text, f);
	assert_int_equal(fclose(f), 0);
}

static void expect_remote(const char *dir, bool has_problem)
{
	struct git_repository r;

	assert_true(git_repository_of(dir, &r));
	assert_int_equal(r.problem != NULL, has_problem);
	assert_string_equal(r.identity, "a.example/b/c");
	assert_int_equal(r.remote_keys.n, 1);
	assert_string_equal(r.remote_keys.v[0], r.identity);
	git_repository_release(&r);
}

/* A failed answer is not kept, so each question frees the one before it. */
TEST(a_repository_that_stops_answering_keeps_its_remotes)
{
	char *dir = make_scratch_folder();

	assert_int_equal(chdir(dir), 0);
	assert_int_equal(file_mkdirs(".git/objects", 0700), 0);
	assert_int_equal(file_mkdirs(".git/refs", 0700), 0);
	put(".git/HEAD", "ref: refs/heads/main\n");
	put(".git/config", REMOTE);
	expect_remote(dir, false);

	assert_int_equal(mkfifo(".git/fifo", 0600), 0);
	put(".git/config", REMOTE "[include]\npath = fifo\n");
	expect_remote(dir, true);
	expect_remote(dir, true);
	free(dir);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		RUN(a_repository_that_stops_answering_keeps_its_remotes),
	};

	git_client_init(argc ? argv[0] : NULL);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
