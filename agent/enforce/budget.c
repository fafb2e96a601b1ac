#include "agent/enforce/budget.h"

#include "scanner/base/clock.h"

#define FIRST_PAUSE (5 * SECOND)
#define LONGEST_PAUSE HOUR

/* The operations in a span of time that need no pause between them. */
#define FREE_AT_PATH 6
#define PATH_SPAN DAY
#define FREE_OF_NAME 20 /* a program may choose a new folder each time */
#define NAME_SPAN HOUR

struct spending {
	int64_t count, last;
};

int64_t budget_backoff(int64_t count)
{
	int64_t pause = count > 0 ? FIRST_PAUSE : 0;

	while (--count > 0 && pause < LONGEST_PAUSE)
		pause *= 2;
	return MIN(pause, LONGEST_PAUSE);
}

void budget_load(struct store *s, int64_t now, struct operations *out)
{
	operations_enforcing(s, 0, now - PATH_SPAN, out);
}

static void spend(struct spending *t, const struct operation *op)
{
	t->count++;
	t->last = MAX(t->last, op->time);
}

static void lengthen(struct budget_pause *pause, struct spending t,
		     int64_t free)
{
	int64_t length = budget_backoff(t.count - free + 1);

	if (length && t.last + length > pause->until) {
		pause->until = t.last + length;
		pause->count = t.count;
	}
}

struct budget_pause budget_check(const struct operations *recent,
				 int64_t revocation, const struct version *v,
				 int64_t now)
{
	struct spending at_path = { 0 }, of_name = { 0 }, failed = { 0 };
	struct budget_pause pause = { 0 };

	EACH (op, *recent) {
		bool named = false;

		/* If the clock has been set back, no pause must grow by it. */
		if (op->revocation != revocation || op->time > now)
			continue;
		EACH (part, op->parts) {
			named |= str_eq(part->name, v->name);
			if (!str_eq(part->path, v->path))
				continue;
			if (!at_path.count)
				pause.error = part->error;
			/* Only the failures since the last success count. */
			if (part->error && failed.count == at_path.count)
				spend(&failed, op);
			spend(&at_path, op);
		}
		if (named && op->time > now - NAME_SPAN)
			spend(&of_name, op);
	}
	/* One failure may be no more than a write at the wrong moment. */
	lengthen(&pause, failed, 2);
	lengthen(&pause, at_path, FREE_AT_PATH);
	lengthen(&pause, of_name, FREE_OF_NAME);
	return pause;
}
