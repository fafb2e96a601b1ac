/* Keeps track of the items on the disk, and records each once it settles. */
#ifndef WATCH_TRACKER_H
#define WATCH_TRACKER_H

#include "agent/record/process_writes.h"
#include "agent/record/recorder.h"
#include "agent/record/worktrees.h"
#include "agent/store/coverage.h"
#include "scanner/tree/buried.h"
#include "scanner/tree/file_walk.h"

/* One turn of the loop, as of just before its events were read. */
struct turn_clock {
	uint64_t turn;
	int64_t steady, wall;
	bool hurried; /* someone is waiting for the record */
	/* By the steady clock, when scans should give way to the next turn. */
	int64_t until;
};

/* Why a walk may find things changed. */
enum cause {
	CAUSE_EVENTS,
	CAUSE_CHECK, /* a routine check, so any change came without an event */
	CAUSE_GAP,   /* we were not watching, or could not */
};

struct tracker {
	struct recorder *recorder;
	struct mirror mirror;
	struct import_cache imports;
	struct buried buried;
	struct followed_worktrees worktrees;
	struct process_writes process_writes;
	struct table by_path; /* it owns the items */
	VEC(struct tracked_item *) items;
	struct coverage_notes obstacles; /* that the last walk met */
	/* The result of tracker_coverage(), cached. */
	struct coverage_notes coverage;
	bool coverage_valid;
	bool had_event; /* in a root or a skill, since the owner cleared this */
	uint64_t walks;
	int64_t rescan_at;	  /* the earliest of any item's, or NEVER */
	bool skipped_changed;	  /* in any item */
	size_t unsettled, polled; /* counts of items */
	size_t recorded;	  /* versions, since tracker_init() */
};

/* Call it after recorder_load(). */
void tracker_init(struct tracker *t, struct recorder *r,
		  const struct mirror_owner *owner);
void tracker_release(struct tracker *t);

/* Walks the mirror, and marks the skills that have changed as unsettled. */
void tracker_walk(struct tracker *t, const struct turn_clock *now,
		  enum cause cause);

/* After events were lost: has the next scan of each skill read every file. */
void tracker_events_lost(struct tracker *t);

/* Asks for a scan of each skill whose changes may go unreported. */
void tracker_poll(struct tracker *t, const struct turn_clock *now);

/* Scans and records the unsettled skills that are due. */
void tracker_settle(struct tracker *t, const struct turn_clock *now);

/* Makes the skill that is or was at a real path due now. */
void tracker_make_due(struct tracker *t, const struct turn_clock *now,
		      const char *path);

/* When the next skill is due, by the steady clock; or NEVER. */
int64_t tracker_due(const struct tracker *t, bool hurried);

/* Has every change noticed by this turn been dealt with? */
bool tracker_passed(const struct tracker *t, uint64_t turn);

/* Records the skill that holds a real path, at once. False if there is none. */
bool tracker_record_now(struct tracker *t, const struct turn_clock *now,
			const char *path);

/* When the skill at a real path vanished, if that is unrecorded; else 0. */
int64_t tracker_vanished_at(const struct tracker *t, const char *path);

/* Adds what the tracker could not cover. */
void tracker_coverage(struct tracker *t, struct coverage_notes *out);

#endif
