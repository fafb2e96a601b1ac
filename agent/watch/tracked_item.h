/* What the tracker knows of one item. Only the tracker's own files use this. */
#ifndef WATCH_TRACKED_ITEM_H
#define WATCH_TRACKED_ITEM_H

#include "scanner/tree/links.h"
#include "scanner/tree/snapshot.h"

/* A folder or a file that is an item, or was one at the last scan. */
struct tracked_item {
	enum item_kind kind;
	char *path, *logical_path, *root;
	bool present;  /* the last walk found it */
	bool new_root; /* its root's first walk found it; until it is read */
	uint64_t walk; /* the last walk that found it */
	uint64_t state, tick; /* as that walk gave them */
	uint64_t asked;	      /* the turn of the last tracker_record_now() */

	struct skill_links links; /* that the last walk found */
	int64_t linked_skill;	  /* for which they are recorded, or 0 */

	/* For the files that the walk skips: */
	int64_t rescan_at;    /* by the steady clock; or 0 */
	bool skipped_changed; /* one of them has changed */

	/* While it is unsettled: */
	uint64_t turn; /* in which it became so; 0 while it is settled */
	int64_t began; /* when it became so, by the steady clock */
	int64_t quiet; /* when it will count as quiet, by the steady clock */
	int64_t since, vanished_at; /* by the wall clock */
	bool reported;		    /* an event has reported the change */
	bool unexpected;	    /* a routine check found the change */
	bool writing;		    /* a file is open for writing */
	bool empty;		    /* its main file is empty */
	bool deferred; /* it was due in a turn that had no time for it */

	/* As of the last scan: */
	int64_t scanned_at; /* by the wall clock */
	uint64_t scanned_tick;
	uint64_t last_mark; /* the last process write that the scan saw */
	bool polled, hard_linked, partial;
	bool silent;	   /* it has changed without an event */
	bool in_operation; /* an unfinished operation has taken it away */
	int error;
	struct snapshot_extras extras;
};

#endif
