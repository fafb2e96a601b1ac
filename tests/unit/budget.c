#include "tests/unit/check.h"

#include "agent/enforce/budget.h"
#include "scanner/base/clock.h"

#define START (100 * DAY)

static void add(struct operations *list, int64_t time, const char *path,
		const char *error)
{
	struct operation op = { .time = time, .revocation = 1 };
	struct part part = { .name = xstrdup("ship"), .path = xstrdup(path) };

	str_set(&part.error, error);
	PUSH(op.parts, part);
	PUSH(*list, op);
	memmove(list->v + 1, list->v, (list->n - 1) * sizeof(op));
	list->v[0] = op;
}

/* Counts the operations in a day against a program with this period. */
static size_t play(int64_t period, bool moves, const char *error)
{
	struct operations list = { 0 };
	size_t count;

	for (int64_t now = START; now < START + DAY;) {
		char *path = xformat("/%zu/ship", moves ? list.n : 0);
		struct version v = { .name = (char *)"ship", .path = path };
		int64_t until = budget_check(&list, 1, &v, now).until;

		if (until <= now)
			add(&list, now, path, error);
		now = until > now ? until : now + period;
		free(path);
	}
	count = list.n;
	operations_release(&list);
	return count;
}

TEST(a_program_gets_few_operations_at_any_pace)
{
	static const int64_t periods[] = { 1, SECOND, 7 * SECOND, 5 * MINUTE };

	for (size_t i = 0; i < LEN(periods); i++) {
		assert_in_range(play(periods[i], false, NULL), 24, 40);
		assert_in_range(play(periods[i], false, "full"), 24, 36);
		assert_in_range(play(periods[i], true, NULL), 24, 24 * 30);
	}
}

TEST(only_the_seventh_return_waits)
{
	struct version v = { .name = (char *)"ship",
			     .path = (char *)"/a/ship" };
	struct version other = { .name = (char *)"ship",
				 .path = (char *)"/b/ship" };
	struct operations list = { 0 };

	for (int i = 0; i < 6; i++) {
		assert_int_equal(budget_check(&list, 1, &v, START).until, 0);
		add(&list, START, v.path, NULL);
	}
	assert_int_equal(budget_check(&list, 1, &v, START).until,
			 START + 5 * SECOND);
	assert_int_equal(budget_check(&list, 1, &other, START).until, 0);
	assert_int_equal(budget_check(&list, 2, &v, START).until, 0);
	assert_int_equal(budget_check(&list, 1, &v, START - DAY).until, 0);
	operations_release(&list);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(a_program_gets_few_operations_at_any_pace),
		RUN(only_the_seventh_return_waits),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
