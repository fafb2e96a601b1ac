#include "tests/unit/check.h"

#include "agent/store/link.h"

#define END (1000 * DAY) /* when the version was replaced */

#define CHANGE(name, came, entry, when)                                        \
	{                                                                      \
		{ (char *)(name), (char *)"text" }, came, END + (when), entry, \
			END + (when), 1                                        \
	}
#define CAME(name, entry, when) CHANGE(name, true, entry, when)
#define WENT(name, entry, when) CHANGE(name, false, entry, when)

/* Each link is named by one letter. The version lasts from entry 10 to 20. */
static struct link_change changes[] = {
	CAME("a", 2, -DAY),
	CAME("b", 2, -DAY),
	CAME("c", 2, -DAY),
	CAME("d", 2, -DAY),
	CAME("e", 2, -DAY),
	WENT("a", 5, -2 * HOUR),
	WENT("b", 11, -LINK_GRACE - 1),
	WENT("c", 12, -LINK_GRACE),
	WENT("d", 21, MINUTE),
	CAME("f", 22, 2 * MINUTE),
};

static const struct link_history history = { changes, LEN(changes), 0 };

static void expect_links(struct skill_links *links, const char *want)
{
	struct buf got = { 0 };

	EACH (link, *links)
		buf_adds(&got, link->path);
	assert_string_equal(buf_str(&got), want);
	buf_release(&got);
	skill_links_release(links);
}

TEST(a_version_keeps_the_links_that_went_just_before_it)
{
	struct version v = { .seq = 10 }, next = { .seq = 20, .written = END };
	struct skill_links links;

	links_of_version(&history, &v, &next, &links);
	expect_links(&links, "cde");
	links_of_version(&history, &v, &(struct version){ 0 }, &links);
	expect_links(&links, "ef");
	v.change = CHANGE_REMOVED;
	links_of_version(&history, &v, &next, &links);
	expect_links(&links, "");
}

TEST(a_time_has_exactly_its_links)
{
	struct skill_links links;

	links_at_time(&history, END - HOUR, &links);
	expect_links(&links, "bcde");
	links_at_time(&history, END, &links);
	expect_links(&links, "de");
}

TEST(only_the_last_loss_is_mended)
{
	struct link_history earlier = { changes, LEN(changes) - 2, 0 };
	struct skill_links links;

	links_lost_last(&history, 0, &links);
	expect_links(&links, "d");
	links_lost_last(&earlier, 0, &links);
	expect_links(&links, "bc");
	links_lost_last(&earlier, 20, &links);
	expect_links(&links, "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(a_version_keeps_the_links_that_went_just_before_it),
		RUN(a_time_has_exactly_its_links),
		RUN(only_the_last_loss_is_mended),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
