#include "agent/attribute/timing.h"

enum proximity timing_proximity(const struct call_write *c,
				const struct delta_path *path)
{
	if (c->scope == SCOPE_NAMED)
		return PROXIMITY_NAMED;
	return path->above ? PROXIMITY_ABOVE : PROXIMITY_DIRECT;
}

static bool ran_at(const struct call_write *c, int64_t time)
{
	int64_t from = c->started;

	if (c->flags & CALL_WRITE_DECLARED)
		return time >= from && time <= c->ended;
	if (c->ended == NEVER)
		return false;
	if (c->ended - from > BRIEF_CALL)
		from = c->ended - LATE_RECORD;
	return time >= from - CLOCK_TICK && time <= c->ended + CLOCK_TICK;
}

/*
 * Grades a call that is not known to have been running at the write. `arrived`
 * says that it goes by another clock, and that its record arrived at the write.
 */
static enum timing_grade near_miss(const struct call_write *c,
				   enum proximity proximity, bool arrived,
				   int64_t since, int64_t written)
{
	int64_t start = arrived ? c->arrived : c->started;

	/* A call with no result yet may have its own write still to come. */
	if (proximity == PROXIMITY_NAMED ||
	    (c->ended == NEVER && written < start - CLOCK_TICK))
		return TIMING_NONE;
	if (arrived)
		return TIMING_PROBABLE;
	if (proximity != PROXIMITY_DIRECT || written < start - LATE_RECORD)
		return TIMING_NONE;
	if (written <= MIN(c->ended, start + CALL_MAX))
		return TIMING_PROBABLE;
	return c->ended >= since && c->ended < written ? TIMING_EARLIER
						       : TIMING_NONE;
}

struct timing timing_judge(const struct call_write *c,
			   const struct delta_path *path, const struct delta *d,
			   int64_t written)
{
	bool declared = c->flags & CALL_WRITE_DECLARED;
	bool running = ran_at(c, written) || ran_at(c, d->version.written);
	bool arrived = call_write_is_off_clock(c) &&
		       llabs(d->version.written - c->arrived) <= ARRIVAL_SLACK;
	struct timing timing = { .grade = TIMING_NONE };
	bool fresh;

	/*
	 * A call whose result was read before its write was seen may have been
	 * given an older version.
	 */
	timing.takes_over = c->used && c->used < d->version.seq && !declared &&
			    written <= (arrived ? c->arrived : c->ended) &&
			    (running || arrived);
	fresh = !c->used || c->used == d->version.seq || timing.takes_over;
	timing.text_counts =
		!declared && !path->above &&
		(running ||
		 (fresh &&
		  (arrived || (written >= c->started - LATE_RECORD &&
			       c->ended >= d->previous.written - CLOCK_TICK))));
	/* A command may write many times; a literal write happens once. */
	if (running) {
		if (fresh ||
		    !(c->flags & (CALL_WRITE_LITERAL | CALL_WRITE_DECLARED)))
			timing.grade = TIMING_COVERS;
	} else if (fresh && !declared) {
		timing.grade = near_miss(c, timing_proximity(c, path), arrived,
					 d->version.since, written);
		timing.late = !arrived && written < c->started - CLOCK_TICK;
	}
	return timing;
}
