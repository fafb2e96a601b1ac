/* Keeps track of the skills on the disk, and records each once it settles. */
#ifndef WATCH_SURVEY_H
#define WATCH_SURVEY_H

#include "agent/record/recorder.h"
#include "agent/record/witness.h"
#include "agent/store/coverage.h"
#include "scanner/tree/mirror.h"

/* One turn of the loop, as of just before its events were read. */
struct moment {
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

struct survey {
	struct recorder *recorder;
	struct mirror mirror;
	struct witness witness;
	struct table by_path;
	VEC(struct spot *) spots;
	struct notices obstacles;
	struct notices notices; /* all of them, if `noticed` */
	bool noticed;
	uint64_t walks;
	int64_t revisit;	  /* the earliest of any spot's, or NEVER */
	bool stirred;		  /* any spot is */
	size_t unsettled, polled; /* spots */
	size_t recorded;	  /* versions, ever */
};

/* After recorder_load(). */
void survey_init(struct survey *s, struct recorder *r,
		 const struct mirror_owner *owner);
void survey_release(struct survey *s);

/* Walks the mirror, and notes which skills have to be looked at. */
void survey_walk(struct survey *s, const struct moment *now, enum cause cause);

/* After events were lost: the next look at each skill reads every file. */
void survey_distrust(struct survey *s);

/* Asks for a look at each skill whose changes may go unreported. */
void survey_poll(struct survey *s, const struct moment *now);

/* Records those whose time has come. */
void survey_settle(struct survey *s, const struct moment *now);

/* Makes the time come now for the skill that is or was at a real path. */
void survey_hasten(struct survey *s, const struct moment *now,
		   const char *path);

/* When the next one's will, by the steady clock; or NEVER. */
int64_t survey_due(const struct survey *s, bool hurried);

/* Has every change noticed by this turn been dealt with? */
bool survey_passed(const struct survey *s, uint64_t turn);

/* Records the skill that holds a real path, at once. False if there is none. */
bool survey_now(struct survey *s, const struct moment *now, const char *path);

/* Is the real path in a skill? */
bool survey_holds(const struct survey *s, const char *path);

/* When that skill vanished, if its removal is yet to be recorded; else 0. */
int64_t survey_left(const struct survey *s, const char *path);

void survey_notices(struct survey *s, struct notices *out);

#endif
