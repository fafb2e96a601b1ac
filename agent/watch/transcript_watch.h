/*
 * Follows the harnesses' transcripts as they grow.
 *
 * Live transcripts are read first. After them comes the history: what there was
 * to read at the first walk, which may be gigabytes, the latest first. Last
 * come the sessions that are to be backfilled.
 */
#ifndef WATCH_TRANSCRIPT_WATCH_H
#define WATCH_TRANSCRIPT_WATCH_H

#include "agent/record/follow.h"
#include "agent/store/coverage.h"
#include "scanner/tree/mirror.h"

struct transcript_watch {
	struct recorder *recorder;
	struct mirror mirror;
	bool walked;
	uint64_t tick; /* the mirror's, at the last walk */
	struct coverage_notes obstacles;
	struct table paths; /* by name, where a transcript was last read */

	/* Those that have grown. The last in is read first. */
	VEC(struct live_transcript {
		char *path;
		const struct profile *profile;
		uint64_t turn; /* in which the growth was noticed */
	}) live;
	VEC(struct db_poll) db_polls;

	VEC(struct history_file *) history; /* once sorted, the next is last */
	struct table history_by_path;
	bool history_sorted;
	int64_t history_total, history_left; /* bytes */
	struct transcript backfill;	     /* where the backfill has got to */
	bool backfilling;
};

void transcript_watch_init(struct transcript_watch *t, struct recorder *r,
			   const struct mirror_owner *owner);
void transcript_watch_release(struct transcript_watch *t);

/*
 * Notes the transcripts that have changed, and reads a few megabytes of them.
 * If `hurried`, every database that has a poll to come is polled at once.
 */
void transcript_watch_read(struct transcript_watch *t, uint64_t turn,
			   bool hurried);

/* Has all that was noticed by this turn been read, the history aside? */
bool transcript_watch_passed(const struct transcript_watch *t, uint64_t turn);

/* The percentage of the history that is unread. It is 0 only if nothing is. */
int transcript_watch_unread(const struct transcript_watch *t);

/* When there is next something to read, by the steady clock; or NEVER. */
int64_t transcript_watch_due(const struct transcript_watch *t);

#endif
