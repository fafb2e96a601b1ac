#include "tests/unit/check.h"

#include <unistd.h>

#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/tree/mirror.h"

/* The home is top/lab/home. */
static char *top, *lab, *home;

static int set_up(void **state)
{
	(void)state;
	top = make_scratch_folder();
	if (!top)
		return -1;
	lab = path_join(top, "lab");
	home = path_join(lab, "home");
	return file_mkdirs(home, 0700) < 0 ? -1 : setenv("HOME", home, 1);
}

static int tear_down(void **state)
{
	(void)state;
	free(home);
	free(lab);
	free(top);
	return 0;
}

/* Like the kernel, it watches only what exists. `context` lists those. */
static void watch(void *context, struct mirror *m, struct node *dir)
{
	char *path = node_path(dir);

	(void)m;
	dir->watch = access(path, F_OK) == 0;
	if (dir->watch)
		buf_addf(context, "%s;", path_below(path, top));
	free(path);
}

static void unwatch(void *context, struct node *dir)
{
	(void)context;
	dir->watch = 0;
}

/* Sees the home, removes `gone` folders from it upwards, and looks inside. */
static void expect_watched(int gone, const char *want)
{
	struct buf got = { 0 };
	const struct mirror_owner owner = { watch, unwatch, &got };
	const struct ignore ignore = { 0 };
	struct mirror m;
	struct node *dir;

	mirror_init(&m, &ignore, &owner);
	dir = mirror_resolve(&m, NULL, home);
	assert_non_null(dir);
	if (gone > 0)
		assert_int_equal(rmdir(home), 0);
	if (gone > 1)
		assert_int_equal(rmdir(lab), 0);
	assert_null(mirror_resolve(&m, dir, "skills"));
	assert_string_equal(buf_str(&got), want);
	mirror_release(&m);
	buf_release(&got);
}

TEST(nothing_above_a_home_that_exists_is_watched)
{
	expect_watched(0, "lab/home;");
}

TEST(a_home_that_goes_before_its_watch_is_awaited_from_its_parent)
{
	expect_watched(1, "lab;");
}

TEST(a_parent_that_goes_too_is_awaited_from_further_up)
{
	expect_watched(2, ";");
}

#define RUN_AT_HOME(name) \
	cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN_AT_HOME(nothing_above_a_home_that_exists_is_watched),
		RUN_AT_HOME(
			a_home_that_goes_before_its_watch_is_awaited_from_its_parent),
		RUN_AT_HOME(a_parent_that_goes_too_is_awaited_from_further_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
