#include "agent/watch/db_poll.h"

#include "scanner/base/clock.h"

#define DELAY_FIRST 50
#define DELAY_LAST (10 * SECOND)

void revisits_release(struct db_polls *all)
{
	EACH (it, *all)
		free(it->path);
	free(all->v);
	*all = (struct db_polls){ 0 };
}

static struct db_poll *find(const struct db_polls *all, const char *path)
{
	EACH (it, *all)
		if (str_eq(it->path, path))
			return it;
	return NULL;
}

void revisit_soon(struct db_polls *all, const struct profile *profile,
		  const char *path)
{
	struct db_poll *it = find(all, path);

	if (!it) {
		PUSH(*all, (struct db_poll){ .path = xstrdup(path),
					     .profile = profile,
					     .due = NEVER });
		it = &all->v[all->n - 1];
	}
	it->delay = DELAY_FIRST;
	it->due = MIN(it->due, clock_steady() + it->delay);
}

void revisit_again(struct db_polls *all, const char *path)
{
	struct db_poll *it = find(all, path);

	if (it)
		it->due = MIN(it->due, clock_steady() + DELAY_LAST);
}

const struct db_poll *revisit_take(struct db_polls *all)
{
	int64_t now = clock_steady();

	EACH (it, *all) {
		if (it->due > now)
			continue;
		/* A look that was hurried is an extra one. */
		if (it->due)
			it->delay = MIN(it->delay * 4, DELAY_LAST);
		it->due = it->delay < DELAY_LAST ? now + it->delay : NEVER;
		return it;
	}
	return NULL;
}

int64_t revisits_due(const struct db_polls *all)
{
	int64_t due = NEVER;

	EACH (it, *all)
		due = MIN(due, it->due);
	return due;
}

void revisits_hurry(struct db_polls *all)
{
	EACH (it, *all)
		if (it->due != NEVER)
			it->due = 0;
}
