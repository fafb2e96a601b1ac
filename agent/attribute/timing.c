#include "agent/attribute/timing.h"

enum aim timing_aim(const struct call_write *c, const struct delta_path *path)
{
	if (c->scope == SCOPE_NAMED)
		return AIM_NAMED;
	return path->above ? AIM_ABOVE : AIM_DIRECT;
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

/* For a call that is not known to have been running at the time. */
static enum timing near_miss(const struct call_write *c, enum aim aim,
			     bool arrived, int64_t since, int64_t written)
{
	int64_t start = arrived ? c->arrived : c->started;

	/* With no result yet, its own write may be still to come. */
	if (aim == AIM_NAMED ||
	    (c->ended == NEVER && written < start - CLOCK_TICK))
		return TIMING_NONE;
	if (arrived)
		return TIMING_PROBABLE;
	if (aim != AIM_DIRECT || written < start - LATE_RECORD)
		return TIMING_NONE;
	if (written <= MIN(c->ended, start + CALL_MAX))
		return TIMING_PROBABLE;
	return c->ended >= since && c->ended < written ? TIMING_EARLIER
						       : TIMING_NONE;
}

struct fit timing_fit(const struct call_write *c, const struct delta_path *path,
		      const struct delta *d, int64_t written)
{
	bool declared = c->flags & CALL_WRITE_DECLARED;
	bool running = ran_at(c, written) || ran_at(c, d->version.written);
	bool arrived = call_write_is_off_clock(c) &&
		       llabs(d->version.written - c->arrived) <= ARRIVAL;
	struct fit fit = { .timing = TIMING_NONE };
	bool fresh;

	/* A result read before its write is seen can take an older one. */
	fit.takes_over = c->used && c->used < d->version.seq && !declared &&
			 written <= (arrived ? c->arrived : c->ended) &&
			 (running || arrived);
	fresh = !c->used || c->used == d->version.seq || fit.takes_over;
	fit.may_spell =
		!declared && !path->above &&
		(running ||
		 (fresh &&
		  (arrived || (written >= c->started - LATE_RECORD &&
			       c->ended >= d->previous.written - CLOCK_TICK))));
	/* A command may write many times while it runs. A Write writes once. */
	if (running) {
		if (fresh ||
		    !(c->flags & (CALL_WRITE_LITERAL | CALL_WRITE_DECLARED)))
			fit.timing = TIMING_COVERS;
	} else if (fresh && !declared) {
		fit.timing = near_miss(c, timing_aim(c, path), arrived,
				       d->version.since, written);
		fit.belated = !arrived && written < c->started - CLOCK_TICK;
	}
	return fit;
}
