/* The one writer: what every step of the recording pipeline works with. */
#ifndef RECORD_RECORDER_H
#define RECORD_RECORDER_H

#include "agent/config/settings.h"
#include "agent/record/roots.h"
#include "agent/store/version.h"
#include "scanner/harness/profile.h"
#include "scanner/text/anchors.h"
#include "scanner/tree/ignore.h"

/* A skill that is on the disk, as far as the record knows. */
struct skill {
	struct version latest;
	struct tree known; /* the last reading, for its stamps */
	char *target;	   /* the real path of a SKILL.md that is a link */
};

struct recorder {
	const struct settings *settings;
	struct ignore ignore;
	struct anchors anchors;
	struct profiles profiles;
	struct store *store;

	/* What recorder_load() reads from the store: */
	int64_t born; /* what was written before is history */
	struct digest key;
	struct hasher hasher;
	struct roots roots;
	struct table skills;   /* by real path; it owns them */
	struct table targets;  /* the same, by target */
	struct table vanished; /* those that are missing, by clues to a move */
	struct operation *operation; /* the unfinished one; see own_writes.h */
	struct {
		int64_t id;
		char *action;
	} reviewed; /* the last operation that own_writes_writer() looked up */
	struct uses *uses; /* in a worker */
};

/*
 * Each text takes a few times its size in memory, for a moment. Handing that
 * back every time would cost a fifth of the work, so this has the process keep
 * it.
 */
void recorder_keep_memory(void);

/* For the holder of the lock. Close it either way. */
int recorder_open(struct recorder *r, const struct settings *settings);
void recorder_close(struct recorder *r);

/* In a transaction: at the start, and after one has failed. */
void recorder_load(struct recorder *r);

/* Replaces a key that has been lost. True if transcripts must be read again. */
bool recorder_check_key(struct recorder *r);

/* A path or an id in a form that can only be compared. */
int64_t recorder_hash(const struct recorder *r, const char *label,
		      struct span text);

/* The key under which a session has changed paths, as if it were a path. */
int64_t recorder_session_key(const struct recorder *r, int64_t session);

void skill_free(void *skill);

#endif
