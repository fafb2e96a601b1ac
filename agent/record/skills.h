/* Turns what is on the disk into versions. */
#ifndef RECORD_SKILLS_H
#define RECORD_SKILLS_H

#include "agent/record/process_writes.h"
#include "agent/record/recorder.h"
#include "scanner/tree/snapshot.h"

/* A reason to look at a directory. */
struct sighting {
	const char *path, *route, *root;
	const struct process_writes *process_writes;
	uint64_t heard;	    /* its serial at the last look */
	bool first_sight;   /* its root had never been walked */
	int64_t since;	    /* any change began after this */
	int64_t quiet_from; /* a file changed after this is still being saved */
	bool folders_too;   /* and so is a folder */
	bool wait_for_text; /* an empty SKILL.md is still being saved */
};

enum look {
	LOOK_SAME,
	LOOK_RECORDED,
	LOOK_HELD,   /* we are changing it; see own_writes.h */
	LOOK_BUSY,   /* look again soon */
	LOOK_EMPTY,  /* see wait_for_text */
	LOOK_FAILED, /* with `error` */
};

struct look_result {
	enum look look;
	int error;
	bool partial, hard_linked;
	bool put_off; /* some runtime data is yet to be copied */
	struct snapshot_extras extras; /* the caller's to release */
};

/* A skill that has vanished and turns up here is recorded as moved. */
struct look_result skills_look(struct recorder *r, const struct sighting *at);

/* Says whether the skill at this path is missing, and so may have moved. */
void skills_set_vanished(struct recorder *r, const char *path, bool vanished);

/* Returns false if the removal is ours, and is held back for now. */
bool skills_remove(struct recorder *r, const struct sighting *at,
		   int64_t written);

/* Forgets the stamps, so that every file is read again. */
void skills_distrust(struct recorder *r, const char *path);

/* Does the route still lead to a skill at `path`, for all we can tell? */
bool route_leads_to(const char *route, const char *path);

#endif
