/* Turns what is on the disk into versions. */
#ifndef RECORD_SKILLS_H
#define RECORD_SKILLS_H

#include "agent/record/process_writes.h"
#include "agent/record/recorder.h"
#include "scanner/tree/snapshot.h"

/* A request to read one item, and to record it if it has changed. */
struct skill_scan {
	enum item_kind kind;
	const char *path, *logical_path, *root;
	const struct process_writes *process_writes;
	/* The serial of `process_writes` at the last scan. */
	uint64_t last_mark;
	bool new_root;	    /* its root had never been walked before */
	int64_t since;	    /* any change began after this */
	int64_t quiet_from; /* a file changed after this is still being saved */
	bool folders_too;   /* `quiet_from` applies to folders as well */
	bool wait_for_text; /* an empty SKILL.md is still being saved */
};

enum scan_status {
	SCAN_SAME,
	SCAN_RECORDED,
	SCAN_OURS,   /* an operation is changing it; see own_writes.h */
	SCAN_BUSY,   /* it is still being saved, so scan it again soon */
	SCAN_EMPTY,  /* see wait_for_text */
	SCAN_FAILED, /* with `error` */
};

struct scan_result {
	enum scan_status status;
	int error;
	bool partial, hard_linked;
	bool copy_pending; /* some runtime data is yet to be copied */
	struct snapshot_extras extras; /* the caller's to release */
};

/* A skill that has vanished and appears at this path is recorded as moved. */
struct scan_result skills_scan(struct recorder *r, const struct skill_scan *at);

/* Says whether the skill at this path is missing, and so may have moved. */
void skills_set_vanished(struct recorder *r, const char *path, bool vanished);

/* Records a removal. Returns false if an unfinished operation made it. */
bool skills_remove(struct recorder *r, const struct skill_scan *at,
		   int64_t written);

/*
 * Does the logical path still lead to an item at `path`, for all we can tell?
 */
bool logical_path_leads_to(const char *logical_path, const char *path);

#endif
