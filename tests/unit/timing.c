#include "tests/unit/check.h"

#include "agent/attribute/timing.h"

/* A row's times count from the write, which was seen as it was made. */
#define WRITTEN (1000 * DAY)
#define LAST_SCAN (-10 * SECOND)
#define LAST_VERSION (-HOUR)
#define SEQ 50 /* the version's entry */

struct row {
	const char *name, *want;
	int64_t started, ended;
	unsigned flags;
	enum proximity proximity;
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
		.scope = row->proximity == PROXIMITY_NAMED ? SCOPE_NAMED
							   : SCOPE_TREE,
	};
	struct delta_path path = { .above = row->proximity == PROXIMITY_ABOVE };
	struct delta d = { .version = { .seq = SEQ,
					.written = WRITTEN,
					.since = WRITTEN + LAST_SCAN },
			   .previous.written = WRITTEN + LAST_VERSION };
	struct timing timing;
	char got[64];

	c.at.time = c.started;
	assert_int_equal(timing_proximity(&c, &path), row->proximity);
	timing = timing_judge(&c, &path, &d, WRITTEN);
	snprintf(got, sizeof(got), "%s%s%s%s", names[timing.grade],
		 timing.late ? " late" : "", timing.text_counts ? " text" : "",
		 timing.takes_over ? " takes-over" : "");
	return differs(row->name, got, row->want);
}

#define LITERAL CALL_WRITE_LITERAL
#define DECLARED CALL_WRITE_DECLARED

TEST(a_call_fits_a_write_by_its_times)
{
	/* clang-format off */
	static const struct row rows[] = {
		{ "running", "covers text", -100, 100, 0, PROXIMITY_DIRECT, 0, 0 },
		{ "running, above", "covers", -100, 100, 0, PROXIMITY_ABOVE, 0, 0 },
		{ "running, named", "covers text", -100, 100, 0, PROXIMITY_NAMED, 0, 0 },
		{ "ended a tick before", "covers text", -100, -CLOCK_TICK, 0, PROXIMITY_DIRECT, 0, 0 },
		{ "ended since the last scan", "earlier text", -100, -CLOCK_TICK - 1, 0, PROXIMITY_DIRECT, 0, 0 },
		{ "the same, above", "none", -100, -CLOCK_TICK - 1, 0, PROXIMITY_ABOVE, 0, 0 },
		{ "the same, named", "none text", -100, -CLOCK_TICK - 1, 0, PROXIMITY_NAMED, 0, 0 },
		{ "ended before the last scan", "none text", -MINUTE, LAST_SCAN - 1, 0, PROXIMITY_DIRECT, 0, 0 },
		{ "ended before the last version", "none", -2 * HOUR, -2 * HOUR, 0, PROXIMITY_DIRECT, 0, 0 },
		{ "stamped a tick late", "covers text", CLOCK_TICK, 100, 0, PROXIMITY_DIRECT, 0, 0 },
		{ "stamped when flushed", "probable late text", LATE_RECORD, 2 * SECOND, 0, PROXIMITY_DIRECT, 0, 0 },
		{ "began later", "none late", LATE_RECORD + 1, 2 * SECOND, 0, PROXIMITY_DIRECT, 0, 0 },
		{ "long, ended just now", "covers text", -HOUR, LATE_RECORD, 0, PROXIMITY_DIRECT, 0, 0 },
		{ "long, ended later", "probable text", -MINUTE, MINUTE, 0, PROXIMITY_DIRECT, 0, 0 },
		{ "no result yet", "probable text", -CALL_MAX, NEVER, 0, PROXIMITY_DIRECT, 0, 0 },
		{ "no result for too long", "none text", -CALL_MAX - 1, NEVER, 0, PROXIMITY_DIRECT, 0, 0 },
		{ "no result, began later", "none late text", 100, NEVER, 0, PROXIMITY_DIRECT, 0, 0 },
		{ "declared", "covers", -100, 0, DECLARED, PROXIMITY_DIRECT, 0, 0 },
		{ "declared too early", "none", -100, -1, DECLARED, PROXIMITY_DIRECT, 0, 0 },
		{ "declared and used", "none", -100, 0, DECLARED, PROXIMITY_DIRECT, SEQ - 1, 0 },
		{ "a Write, of this version", "covers text", -100, 100, LITERAL, PROXIMITY_DIRECT, SEQ, 0 },
		{ "a Write, of an older one", "covers text takes-over", -100, 100, LITERAL, PROXIMITY_DIRECT, SEQ - 1, 0 },
		{ "a Write, of a newer one", "none text", -100, 100, LITERAL, PROXIMITY_DIRECT, SEQ + 1, 0 },
		{ "a command, of a newer one", "covers text", -100, 100, 0, PROXIMITY_DIRECT, SEQ + 1, 0 },
		{ "used, and over", "none", -200, -100, 0, PROXIMITY_DIRECT, SEQ - 1, 0 },
		{ "another clock", "probable text", 0, ARRIVAL_SLACK, 0, PROXIMITY_DIRECT, 0, DAY },
		{ "another clock, arrived late", "none late", 0, ARRIVAL_SLACK + 1, 0, PROXIMITY_DIRECT, 0, DAY },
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
