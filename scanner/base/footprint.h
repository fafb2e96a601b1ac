/*
 * All that a piece of work has looked at on the disk, so that its result can be
 * kept for as long as a second look would find the same. file_read(),
 * file_stat(), file_lstat(), the functions of path.h, mirrors and snapshots
 * take their own notes. Work that is to be kept must look in no other way.
 */
#ifndef BASE_FOOTPRINT_H
#define BASE_FOOTPRINT_H

#include "scanner/base/table.h"

enum aspect {
	ASPECT_NAME,	/* which file it is, as lstat(2) tells */
	ASPECT_TARGET,	/* the same, by stat(2) */
	ASPECT_CONTENT, /* and its bytes, or a directory's names */
	ASPECT_REAL,	/* what path_real() makes of it */
};

struct track {
	char *path;
	uint64_t stamp;
	enum aspect aspect;
	bool shared; /* it has a hard link, by which it may be written */
};

struct footprint {
	VEC(struct track) tracks;
	/* Something is so new that a change might leave its times as they are.
	 */
	bool doubtful;
};

/* Between the two, notes go to `f`. At other times they cost nothing. */
void footprint_begin(struct footprint *f);
void footprint_end(void);
void footprint_release(struct footprint *f);

/* Call it before looking. */
void footprint_note(const char *path, enum aspect aspect);

/* Looks again. */
bool track_holds(const struct track *t);

#endif
