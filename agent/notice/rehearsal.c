#include "agent/notice/rehearsal.h"

#include "agent/notice/notice.h"
#include "agent/store/chain.h"
#include "scanner/base/clock.h"

#define NOTICES_MAX 4
#define ASKED_WITHIN (7 * DAY)

/* Milliseconds without a change. */
#define QUIET_FOR 200
/* The watcher records nothing meanwhile, so it rests this much longer. */
#define REST_FACTOR 4

void rehearsal_init(struct rehearsal *r, const struct settings *settings,
		    struct reach_cache *cache, int requests)
{
	*r = (struct rehearsal){ settings, cache, requests, .due = NEVER };
}

static void note_change(struct rehearsal *r, struct store *s)
{
	int64_t head = chain_head(s).seq;
	uint64_t tick = r->cache->mirror ? r->cache->mirror->tick : 0;

	if (head == r->head && tick == r->tick && !r->cache->unfinished)
		return;
	r->cache->unfinished = false;
	r->head = head;
	r->tick = tick;
	r->done = 0;
	r->due = MAX(clock_steady() + QUIET_FOR, r->rested);
}

static void compose_next(struct rehearsal *r, struct store *s)
{
	int64_t began = clock_steady(), now;
	struct reach_key key;

	r->due = NEVER;
	if (r->done == NOTICES_MAX ||
	    !reach_cache_key(r->cache, r->done++, began - ASKED_WITHIN, &key))
		return;
	notice_rehearse(r->settings, s, r->cache, &key, r->requests);
	r->due = now = clock_steady();
	r->rested = MAX(r->rested, now) + REST_FACTOR * (now - began);
}

void rehearsal_step(struct rehearsal *r, struct store *s)
{
	if (!r->cache->list.n) {
		r->due = NEVER;
		return;
	}
	note_change(r, s);
	if (clock_steady() >= r->due)
		compose_next(r, s);
}

void rehearsal_finish(struct rehearsal *r, struct store *s)
{
	int64_t rested = r->rested;

	note_change(r, s);
	while (r->due != NEVER && !r->cache->unfinished)
		compose_next(r, s);
	r->rested = rested;
}
