/* The store, rules and known skills that every step of recording works with. */
#ifndef RECORD_RECORDER_H
#define RECORD_RECORDER_H

#include "agent/config/settings.h"
#include "agent/record/learn.h"
#include "agent/store/version.h"
#include "scanner/harness/profile.h"
#include "scanner/text/anchors.h"
#include "scanner/tree/ignore.h"

/* A skill that is on the disk, as far as the record knows. */
struct skill {
	struct version latest;
	/* As last read; files with the same stamps are not reread. */
	struct tree known;
	char *target; /* the real path of a SKILL.md that is a link */
};

struct recorder {
	const struct settings *settings;
	struct ignore ignore;
	struct anchors anchors;
	struct profiles profiles;
	struct store *store;

	/* What recorder_load() reads from the store: */
	int64_t born; /* when the store was made; older writes are history */
	struct digest key;
	struct hasher hasher;
	struct roots roots;
	struct learner learner;
	struct table skills;   /* of struct skill, by real path; it owns them */
	struct table targets;  /* those that have a `target`, by that path */
	struct table vanished; /* those that are missing, by move_key() */
	struct operation *operation; /* the unfinished one; see own_writes.h */
	struct {
		int64_t id;
		char *action;
	} reviewed; /* the last operation that own_writes_writer() looked up */
	struct explained *explained; /* set only in a worker */
};

/*
 * Has malloc keep freed memory. Each text briefly takes a few times its size,
 * and handing that back to the system every time would cost a fifth of the
 * work.
 */
void recorder_keep_memory(void);

/* Hands the free memory back, before a long wait. */
void recorder_trim_memory(void);

/* The caller holds the store's lock. Close `r` even if this fails. */
int recorder_open(struct recorder *r, const struct settings *settings);
void recorder_close(struct recorder *r);

/* Call it in the first transaction, and again after one has failed. */
void recorder_load(struct recorder *r);

/* Loads the fingerprint and signing keys, and replaces any that is lost. */
void recorder_check_key(struct recorder *r);

/* A keyed hash, so that a path or an id is stored only in a form to compare. */
int64_t recorder_hash(const struct recorder *r, const char *label,
		      struct span text);

int64_t recorder_path_key(const struct recorder *r, const char *path);

/* Stands for a session among the changed paths that its processes wrote. */
int64_t recorder_session_key(const struct recorder *r, int64_t session);

void skill_free(void *skill);

#endif
