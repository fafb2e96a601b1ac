/* Keeps track of the skills on the disk, and records each once it settles. */
#ifndef WATCH_TRACKER_H
#define WATCH_TRACKER_H

#include "agent/record/process_writes.h"
#include "agent/record/recorder.h"
#include "agent/store/coverage.h"
#include "scanner/tree/mirror.h"

/* One turn of the loop, as of just before its events were read. */
struct turn_clock {
	uint64_t turn;
	int64_t steady, wall;
	bool hurried;  /* someone is waiting for the record */
	int64_t until; /* when looks should make way for the next turn */
};

/* Why a walk may find things changed. */
enum cause {
	CAUSE_EVENTS,
	CAUSE_CHECK, /* nothing should have: a change now was a silent one */
	CAUSE_GAP,   /* we were not looking, or could not */
};

struct tracker {
	struct recorder *recorder;
	struct mirror mirror;
	struct process_writes process_writes;
	struct table by_path;
	VEC(struct tracked_dir *) dirs;
	struct notices obstacles;
	struct notices notices; /* all of them, if `noticed` */
	bool noticed;
	bool had_event; /* in a root or a skill, since the owner cleared this */
	uint64_t walks;
	int64_t revisit;	  /* the earliest of any spot's, or NEVER */
	bool stirred;		  /* any spot is */
	size_t unsettled, polled; /* spots */
	size_t recorded;	  /* versions, ever */
};

/* After recorder_load(). */
void tracker_init(struct tracker *s, struct recorder *r,
		  const struct mirror_owner *owner);
void tracker_release(struct tracker *s);

/* Walks the mirror, and notes which skills have to be looked at. */
void tracker_walk(struct tracker *s, const struct turn_clock *now,
		  enum cause cause);

/* After events were lost: the next look at each skill reads every file. */
void tracker_distrust(struct tracker *s);

/* Asks for a look at each skill whose changes may go unreported. */
void tracker_poll(struct tracker *s, const struct turn_clock *now);

/* Records those whose time has come. */
void tracker_settle(struct tracker *s, const struct turn_clock *now);

/* Makes the time come now for the skill that is or was at a real path. */
void tracker_hasten(struct tracker *s, const struct turn_clock *now,
		    const char *path);

/* When the next one's will, by the steady clock; or NEVER. */
int64_t tracker_due(const struct tracker *s, bool hurried);

/* Has every change noticed by this turn been dealt with? */
bool tracker_passed(const struct tracker *s, uint64_t turn);

/* Records the skill that holds a real path, at once. False if there is none. */
bool tracker_now(struct tracker *s, const struct turn_clock *now,
		 const char *path);

/* Is the real path in a skill? */
bool tracker_holds(const struct tracker *s, const char *path);

/* When that skill vanished, if its removal is yet to be recorded; else 0. */
int64_t tracker_left(const struct tracker *s, const char *path);

void tracker_notices(struct tracker *s, struct notices *out);

#endif
