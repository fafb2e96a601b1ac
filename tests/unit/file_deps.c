#include "tests/unit/check.h"

#include <poll.h>
#include <unistd.h>

#include "scanner/base/file.h"
#include "scanner/base/file_deps.h"

static char *scratch;

static int enter_scratch(void **state __attribute__((unused)))
{
	free(scratch);
	scratch = make_scratch_folder();
	return chdir(scratch);
}

/* Returns once the set relies on the times of its one folder. */
static void depend_on(struct dep_set *set, const char *below,
		      enum dep_kind kind)
{
	char *path = path_join(scratch, below);
	struct file_deps deps;

	file_deps_begin(&deps);
	file_deps_note(path, kind);
	file_deps_end();
	*set = (struct dep_set){ 0 };
	dep_set_add(set, deps.list.v);
	while (set->folders.n && !set->folders.v->trusted) {
		assert_true(dep_set_is_current(set));
		poll(NULL, 0, 5);
	}
	file_deps_release(&deps);
	free(path);
}

TEST(only_an_absent_name_that_appears_ends_the_set)
{
	struct dep_set set;

	depend_on(&set, "a/b/c", DEPENDS_ON_CONTENT);
	assert_int_equal(set.single.list.n, 0);
	assert_int_equal(mkdir("other", 0700), 0);
	assert_true(dep_set_is_current(&set));
	assert_int_equal(mkdir("a", 0700), 0);
	assert_false(dep_set_is_current(&set));
	assert_false(dep_set_is_current(&set));
	dep_set_release(&set);
}

TEST(a_dangling_link_is_followed_each_time)
{
	struct dep_set set;

	assert_int_equal(mkdir("far", 0700), 0);
	assert_int_equal(symlink("far/away", "link"), 0);
	depend_on(&set, "link/file", DEPENDS_ON_TARGET);
	assert_true(dep_set_is_current(&set));
	assert_int_equal(file_mkdirs("far/away/file", 0700), 0);
	assert_false(dep_set_is_current(&set));
	dep_set_release(&set);
}

TEST(a_real_path_changes_with_a_link_above_it)
{
	struct dep_set set;

	assert_int_equal(file_mkdirs("a/b", 0700), 0);
	depend_on(&set, "a/b/absent", DEPENDS_ON_REAL);
	assert_int_equal(rename("a", "moved"), 0);
	assert_int_equal(symlink("moved", "a"), 0);
	assert_false(dep_set_is_current(&set));
	dep_set_release(&set);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(
			only_an_absent_name_that_appears_ends_the_set,
			enter_scratch),
		cmocka_unit_test_setup(a_dangling_link_is_followed_each_time,
				       enter_scratch),
		cmocka_unit_test_setup(a_real_path_changes_with_a_link_above_it,
				       enter_scratch),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
