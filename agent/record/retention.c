#include "agent/record/retention.h"

#include <errno.h>

#include "agent/store/call_write.h"
#include "agent/store/load.h"
#include "agent/store/segment.h"
#include "agent/store/session.h"
#include "agent/store/transcript.h"
#include "agent/transcript/locate.h"
#include "scanner/base/clock.h"

/* A trim leaves this percentage of the budget, so that the next is far off. */
#define TRIM_TO 80

int64_t retention_horizon(const struct recorder *r)
{
	int64_t now = clock_now(), trimmed = store_get(r->store, META_TRIMMED);

	/* A trim in the future is from before the clock was set back. */
	return MAX(now - r->settings->retention, trimmed <= now ? trimmed : 0);
}

static void expire(struct store *s, int64_t time)
{
	segments_expire(s, time);
	evidence_expire(s, time);
}

void retention_trim(struct recorder *r)
{
	int64_t budget = r->settings->retention_size, from;

	if (store_get(r->store, META_FINGERPRINT_BYTES) <= budget)
		return;
	from = evidence_cutoff(r->store, budget / 100 * TRIM_TO);
	expire(r->store, from);
	store_set(r->store, META_TRIMMED, from);
}

void retention_apply(struct recorder *r)
{
	int64_t now = clock_now(), cutoff = now - r->settings->retention;
	struct strings paths = { 0 };

	expire(r->store, cutoff);
	retention_trim(r);
	changed_paths_expire(r->store, cutoff);
	pending_loads_expire(r->store, MIN(cutoff, now - DAY));
	transcripts_get(r->store, &paths);
	EACH (path, paths) {
		struct stat st;
		char *file = locate_file(*path, &st);

		if (!file && errno == ENOENT)
			transcript_remove(r->store, *path);
		free(file);
	}
	strings_release(&paths);
	roots_expire(r->store, cutoff);
	store_set(r->store, META_EXPIRED, now);
}

bool retention_is_due(const struct recorder *r)
{
	return llabs(clock_now() - store_get(r->store, META_EXPIRED)) >=
	       MIN(HOUR, r->settings->retention);
}
