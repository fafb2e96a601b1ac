/* What the files of the survey share. */
#ifndef WATCH_TRACKED_DIR_H
#define WATCH_TRACKED_DIR_H

#include "agent/watch/tracker.h"
#include "scanner/tree/snapshot.h"
#include "scanner/tree/walk.h"

/* A directory that is a skill, or was at the last look. */
struct tracked_dir {
	char *path, *route, *root;
	uint64_t walk;	/* the last that found it */
	uint64_t state; /* as of that walk */
	uint64_t tick;	/* likewise */
	uint64_t saved; /* the tick as of the last look */
	uint64_t heard; /* and the witness's serial */
	int64_t looked; /* when that was */
	uint64_t asked; /* the turn of the last tracker_now() */
	bool present, first_sight;

	/* What is passed over gets a look now and then, and no sooner: */
	int64_t revisit; /* by the steady clock; or 0 */
	bool stirred;	 /* some of it has changed */

	/* While it is unsettled: */
	uint64_t turn;	      /* in which that began; else 0 */
	int64_t began, quiet; /* by the steady clock */
	int64_t since, left;  /* by the wall clock */
	bool reported;	      /* by an event */
	bool unexpected;      /* found by a check */
	bool writing, empty;
	bool deferred; /* it was due in a turn that had no time for it */

	/* What the last look showed: */
	bool polled, hard_linked, silent, partial;
	bool held; /* we have taken it away, and are not done yet */
	int error;
	struct snapshot_extras extras;
};

/* Keeps word of a place that the walk could not enter, until the next walk. */
void tracker_note_obstacle(struct tracker *s, const char *route,
			   enum obstacle why, int error);

#endif
