/*
 * One survey of the disk for packs, and what its parts share.
 */
#ifndef PACK_SURVEY_H
#define PACK_SURVEY_H

#include "agent/store/pack.h"
#include "scanner/base/clock.h"
#include "scanner/pack/claim.h"

/* An installer writes its record and its files within this time. */
#define INSTALL_TIME MINUTE

struct pack_survey {
	struct store *store;
	const struct digest *hide; /* the key, under strict privacy; or NULL */
	/* The latest version of each skill on the disk, by path. Borrowed. */
	VEC(const struct version *) skills;
	/*
	 * The last survey saw the entries up to this, and the disk as of then.
	 */
	int64_t seen_seq, seen_time;
	/*
	 * When each revision that may be unfinished began, and when it changed
	 * each of its skills. The caller keeps this from survey to survey.
	 */
	struct map *unfinished;

	/* The rest is zero at first. */
	struct packs before;   /* the latest state of every install */
	struct table installs; /* those, by key and place */
	struct map found;      /* the installs that are still there */
	struct map claimed;    /* the skills that a record claims */
	struct strings claimed_folders;
	struct tenures tenures; /* see survey_tenures() */
	bool has_tenures;
	bool appended;
};

void survey_begin(struct pack_survey *sv);

/* Records that the installs which were not found are gone. */
void survey_end(struct pack_survey *sv);

/* Which pack each version belonged to, as of the first call. */
const struct tenures *survey_tenures(struct pack_survey *sv);

/* The index of the first skill whose path is not less than `path`. */
size_t survey_seek(const struct pack_survey *sv, const char *path);

/* A source and its address as they may be stored. The caller frees them. */
char *survey_source(const struct pack_survey *sv, const char *source);
char *survey_address(const struct pack_survey *sv, const char *source);

/*
 * The state that the install with the key and place of `p` goes on from: its
 * latest, or if it was gone its last revision. All zeros if it is new. It is
 * borrowed until the survey ends.
 */
const struct pack *survey_base(struct pack_survey *sv, const struct pack *p);

/* Leaves an install as it was, because it is unchanged or cannot be read. */
void survey_keep(struct pack_survey *sv, const struct pack *p);

/* May the installer still be at work on the install's latest revision? */
bool survey_is_unfinished(const struct pack_survey *sv,
			  const struct pack *base);

/* A single file may come on record long after its pack was installed. */
bool survey_found_late(const struct version *v);

/*
 * Numbers the revision, and chains the state if it is new. `named` says that
 * the revision is one that the installer gave to the whole pack. Releases `p`.
 */
void survey_put(struct pack_survey *sv, struct pack *p, const struct pack *base,
		bool named);

/* Adds a copy of `m` at a path, and returns it. */
struct pack_member *survey_add_member(struct pack *p,
				      const struct pack_member *m,
				      const char *path);

/*
 * In from_records.c. A record inside a skill is read only if the skill has
 * changed, is in a pack, or holds one of the `faulty` paths.
 */
void survey_records(struct pack_survey *sv, const struct record_rules *rules,
		    const struct strings *faulty, struct claims *claims);

/*
 * In from_git.c; it comes second, since a record outranks a repository. Returns
 * whether it read a repository.
 */
bool survey_repositories(struct pack_survey *sv);

#endif
