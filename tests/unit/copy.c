/* Version numbers across copies, and what counts as known content. */
#include "tests/unit/check.h"

#include "agent/store/copy.h"
#include "scanner/base/path.h"

/* Chains a version of a copy of item 1, and returns the number that it got. */
static int64_t add(struct store *s, int64_t skill, const char *content)
{
	char name[] = "deploy";
	struct version v = { .skill = skill,
			     .change = CHANGE_MODIFIED,
			     .name = name,
			     .path = name,
			     .tree = digest_of(span_of(content)) };

	copy_put(s, skill, 1, (struct copy_keys){ 0 });
	v.previous = version_floor(s, skill, INT64_MAX);
	v.number = item_next_number(s, 1, &v.tree, v.previous);
	version_append(s, &v);
	return v.number;
}

TEST(the_same_files_share_a_number_unless_a_copy_is_past_it)
{
	struct store *s = store_open_empty("/nonexistent");
	struct version v, before;

	assert_int_equal(add(s, 1, "base"), 1);
	assert_int_equal(add(s, 2, "base"), 1);
	assert_int_equal(add(s, 2, "task"), 2);
	assert_int_equal(add(s, 2, "more"), 3);
	assert_int_equal(add(s, 1, "more"), 3);
	assert_int_equal(add(s, 1, "task"), 4);

	assert_true(version_get(s, 1, 3, &v));
	assert_true(version_previous(s, &v, &before));
	assert_int_equal(before.number, 1);
	assert_int_equal(version_floor(s, 1, 2), 1);
	version_release(&v);
	assert_true(item_version_numbered(s, 1, 3, &v));
	assert_int_equal(v.skill, 2);
	version_release(&v);
	version_release(&before);
	store_close(s);
}

TEST(a_tiny_file_is_known_only_within_its_item)
{
	struct tree_file tiny = { .type = TREE_FILE, .size = 31 };
	struct tree_file other = tiny;

	assert_true(file_is_known(&tiny, &tiny, SAME_ITEM));
	assert_false(file_is_known(&tiny, &tiny, SAME_FILE));
	assert_false(file_is_known(&tiny, NULL, SAME_ITEM));
	other.size = 32;
	assert_true(file_is_known(&other, &other, SAME_FILE));
	other.hash.bytes[31] = 1;
	assert_false(file_is_known(&tiny, &other, SAME_ITEM));
}

TEST(a_program_is_no_licence)
{
	char licence[] = "docs/Licence.md", script[] = "license.sh";
	struct tree_file f = { .path = licence, .mode = 0644 };

	assert_true(tree_is_licence(&f));
	f.mode = 0755;
	assert_false(tree_is_licence(&f));
	f = (struct tree_file){ .path = script, .mode = 0644 };
	assert_false(tree_is_licence(&f));
}

TEST(a_version_folder_is_matched_by_whole_names)
{
	static const char *const rows[][2] = {
		{ "/cache/kit/1.0/skills/qa", "/cache/kit/1.0" },
		{ "/cache/kit/1.0", "/cache/kit/1.0" },
		{ "/cache/kit", NULL },
		{ "/caches/kit/1.0", NULL },
	};
	int wrong = 0;

	for (size_t i = 0; i < LEN(rows); i++) {
		char *got = path_match_start("/cache/*/*", rows[i][0]);

		wrong += differs(rows[i][0], got, rows[i][1]);
		free(got);
	}
	assert_int_equal(wrong, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(the_same_files_share_a_number_unless_a_copy_is_past_it),
		RUN(a_tiny_file_is_known_only_within_its_item),
		RUN(a_program_is_no_licence),
		RUN(a_version_folder_is_matched_by_whole_names),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
