#include "tests/unit/check.h"

#include <errno.h>
#include <unistd.h>

#include "scanner/base/file.h"
#include "scanner/base/path.h"

static char *dir;

static int set_up(void **state)
{
	(void)state;
	dir = make_scratch_folder();
	return dir ? chdir(dir) : -1;
}

static int tear_down(void **state)
{
	(void)state;
	free(dir);
	return 0;
}

static void expect_path(char *got, const char *want)
{
	int wrong = differs("path", got, want);

	free(got);
	assert_false(wrong);
}

TEST(paths_are_made_absolute)
{
	setenv("HOME", "/h/", 1);
	expect_path(path_absolute("/w/", "./a//b/"), "/w/a/b");
	expect_path(path_absolute("/w", "../a"), "/w/../a");
	expect_path(path_absolute(NULL, "/."), "/");
	expect_path(path_absolute("/w", "~/a"), "/h/a");
	expect_path(path_absolute("/w", "~a"), "/w/~a");
	expect_path(path_absolute("w", "a"), NULL);
	setenv("HOME", "h", 1);
	expect_path(path_absolute("/w", "~"), NULL);
}

TEST(variables_in_paths_are_filled_in)
{
	setenv("HOME", "/h", 1);
	setenv("FULL", "/f", 1);
	setenv("EMPTY", "", 1);
	expect_path(path_expand(NULL, "${FULL:-/x}/a${FULL}"), "/f/a/f");
	expect_path(path_expand(NULL, "${EMPTY:-~/.x}/a"), "/h/.x/a");
	expect_path(path_expand("/w", "${EMPTY}/a"), NULL);
}

TEST(only_whole_components_are_below_a_folder)
{
	struct buf out = { 0 };

	assert_string_equal(path_below("/a/b/c", "/a/"), "b/c");
	assert_string_equal(path_below("/a", "/a"), "");
	assert_string_equal(path_below("/a", "/"), "a");
	assert_null(path_below("/ab", "/a"));
	setenv("HOME", "/h", 1);
	path_abbreviate(&out, "/h/a");
	path_abbreviate(&out, "/hh");
	expect_path(buf_detach(&out), "~/a/hh");
}

static void expect_resolved(char *(*resolve)(const char *), const char *path,
			    const char *want)
{
	char *full = path_join(dir, path), *real = resolve(full);

	assert_false(differs(path, path_below(real, dir), want));
	free(full);
	free(real);
}

TEST(links_are_resolved_as_far_as_the_path_exists)
{
	assert_int_equal(file_mkdirs("a/b", 0700), 0);
	assert_int_equal(symlink("a/b", "link"), 0);
	assert_int_equal(symlink("loop", "loop"), 0);
	expect_resolved(path_real, "link/x/y", "a/b/x/y");
	expect_resolved(path_real, "link/../x/../y", "a/y");
	expect_resolved(path_real, "loop/x", "loop/x");
	expect_resolved(path_real_dir, "link", "link");
	expect_resolved(path_real_dir, "link/..", "a");
}

TEST(a_file_is_read_up_to_a_limit)
{
	char *path = path_join(dir, "file");
	struct buf got = { 0 };
	struct stat st;

	assert_int_equal(file_replace(path, span_of("old text"), 0644), 0);
	assert_int_equal(file_replace(path, BYTES("a\0b"), 0600), 0);
	assert_int_equal(stat(path, &st), 0);
	assert_int_equal(st.st_mode & 0777, 0600);
	assert_int_equal(file_read(path, &got, 3), 0);
	assert_true(span_eq(buf_span(&got), BYTES("a\0b")));
	assert_int_equal(file_read(path, &got, 2), -1);
	assert_int_equal(errno, EFBIG);
	buf_release(&got);
	free(path);
}

TEST(a_fifo_and_a_folder_are_refused)
{
	struct buf got = { 0 };

	assert_int_equal(mkfifo("fifo", 0600), 0);
	assert_int_equal(file_read("fifo", &got, MIB), -1);
	assert_int_equal(file_read(".", &got, MIB), -1);
	assert_int_equal(errno, EISDIR);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(paths_are_made_absolute),
		RUN(variables_in_paths_are_filled_in),
		RUN(only_whole_components_are_below_a_folder),
		RUN(links_are_resolved_as_far_as_the_path_exists),
		RUN(a_file_is_read_up_to_a_limit),
		RUN(a_fifo_and_a_folder_are_refused),
	};

	return cmocka_run_group_tests(tests, set_up, tear_down);
}
