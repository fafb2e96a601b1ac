#include "tests/unit/check.h"

#include "agent/attribute/timing.h"

/* A row's times count from the write, which was seen as it was made. */
#define WRITTEN (1000 * DAY)
#define LAST_LOOK (-10 * SECOND)
#define LAST_VERSION (-HOUR)
#define SEQ 50 /* the version's entry */

struct row {
	const char *name, *want;
	int64_t started, ended;
	unsigned flags;
	enum aim aim;
	int64_t used;
	int64_t skew; /* of the transcript's clock */
};

static int fits(const struct row *row)
{
	static const char *const names[] = { "none", "earlier", "probable",
					     "covers" };
	bool ended = row->ended != NEVER;
	struct call_write c = {
		.flags = row->flags,
		.used = row->used,
		.started = WRITTEN + row->started + row->skew,
		.ended = ended ? WRITTEN + row->ended + row->skew : NEVER,
		.arrived = WRITTEN + (ended ? row->ended : row->started),
		.scope = row->aim == AIM_NAMED ? SCOPE_NAMED : SCOPE_TREE,
	};
	struct delta_path path = { .above = row->aim == AIM_ABOVE };
	struct delta d = { .version = { .seq = SEQ,
					.written = WRITTEN,
					.since = WRITTEN + LAST_LOOK },
			   .previous.written = WRITTEN + LAST_VERSION };
	struct fit fit;
	char got[64];

	c.at.time = c.started;
	assert_int_equal(timing_aim(&c, &path), row->aim);
	fit = timing_fit(&c, &path, &d, WRITTEN);
	snprintf(got, sizeof(got), "%s%s%s%s", names[fit.timing],
		 fit.belated ? " belated" : "", fit.may_spell ? " spells" : "",
		 fit.takes_over ? " takes-over" : "");
	return differs(row->name, got, row->want);
}

#define LITERAL CALL_WRITE_LITERAL
#define DECLARED CALL_WRITE_DECLARED

TEST(a_call_fits_a_write_by_its_times)
{
	/* clang-format off */
	static const struct row rows[] = {
		{ "running", "covers spells", -100, 100, 0, AIM_DIRECT, 0, 0 },
		{ "running, above", "covers", -100, 100, 0, AIM_ABOVE, 0, 0 },
		{ "running, named", "covers spells", -100, 100, 0, AIM_NAMED, 0, 0 },
		{ "ended a tick before", "covers spells", -100, -CLOCK_TICK, 0, AIM_DIRECT, 0, 0 },
		{ "ended since the last look", "earlier spells", -100, -CLOCK_TICK - 1, 0, AIM_DIRECT, 0, 0 },
		{ "the same, above", "none", -100, -CLOCK_TICK - 1, 0, AIM_ABOVE, 0, 0 },
		{ "the same, named", "none spells", -100, -CLOCK_TICK - 1, 0, AIM_NAMED, 0, 0 },
		{ "ended before the last look", "none spells", -MINUTE, LAST_LOOK - 1, 0, AIM_DIRECT, 0, 0 },
		{ "ended before the last version", "none", -2 * HOUR, -2 * HOUR, 0, AIM_DIRECT, 0, 0 },
		{ "stamped a tick late", "covers spells", CLOCK_TICK, 100, 0, AIM_DIRECT, 0, 0 },
		{ "stamped when flushed", "probable belated spells", LATE_RECORD, 2 * SECOND, 0, AIM_DIRECT, 0, 0 },
		{ "began later", "none belated", LATE_RECORD + 1, 2 * SECOND, 0, AIM_DIRECT, 0, 0 },
		{ "long, ended just now", "covers spells", -HOUR, LATE_RECORD, 0, AIM_DIRECT, 0, 0 },
		{ "long, ended later", "probable spells", -MINUTE, MINUTE, 0, AIM_DIRECT, 0, 0 },
		{ "no result yet", "probable spells", -CALL_MAX, NEVER, 0, AIM_DIRECT, 0, 0 },
		{ "no result for too long", "none spells", -CALL_MAX - 1, NEVER, 0, AIM_DIRECT, 0, 0 },
		{ "no result, began later", "none belated spells", 100, NEVER, 0, AIM_DIRECT, 0, 0 },
		{ "declared", "covers", -100, 0, DECLARED, AIM_DIRECT, 0, 0 },
		{ "declared too early", "none", -100, -1, DECLARED, AIM_DIRECT, 0, 0 },
		{ "declared and used", "none", -100, 0, DECLARED, AIM_DIRECT, SEQ - 1, 0 },
		{ "a Write, of this version", "covers spells", -100, 100, LITERAL, AIM_DIRECT, SEQ, 0 },
		{ "a Write, of an older one", "covers spells takes-over", -100, 100, LITERAL, AIM_DIRECT, SEQ - 1, 0 },
		{ "a Write, of a newer one", "none spells", -100, 100, LITERAL, AIM_DIRECT, SEQ + 1, 0 },
		{ "a command, of a newer one", "covers spells", -100, 100, 0, AIM_DIRECT, SEQ + 1, 0 },
		{ "used, and over", "none", -200, -100, 0, AIM_DIRECT, SEQ - 1, 0 },
		{ "another clock", "probable spells", 0, ARRIVAL, 0, AIM_DIRECT, 0, DAY },
		{ "another clock, arrived late", "none belated", 0, ARRIVAL + 1, 0, AIM_DIRECT, 0, DAY },
	};
	/* clang-format on */
	int wrong = 0;

	for (size_t i = 0; i < LEN(rows); i++)
		wrong += fits(&rows[i]);
	assert_int_equal(wrong, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(a_call_fits_a_write_by_its_times),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
