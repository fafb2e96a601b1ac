/*
 * All that a piece of work has looked at on the disk, so that its result can be
 * kept for as long as a second look would find the same. file_read(),
 * file_stat(), file_lstat(), the functions of path.h, mirrors and snapshots
 * take their own notes. Work that is to be kept must look in no other way.
 */
#ifndef BASE_FILE_DEPS_H
#define BASE_FILE_DEPS_H

#include "scanner/base/table.h"

enum dep_kind {
	DEPENDS_ON_NAME,    /* which file it is, as lstat(2) tells */
	DEPENDS_ON_TARGET,  /* the same, by stat(2) */
	DEPENDS_ON_CONTENT, /* and its bytes, or a directory's names */
	DEPENDS_ON_REAL,    /* what path_real() makes of it */
};

struct file_dep {
	char *path;
	uint64_t stamp;
	enum dep_kind aspect;
	bool shared; /* it has a hard link, by which it may be written */
};

struct file_deps {
	VEC(struct file_dep) tracks;
	/* Something is so new that a change might leave its times as they are.
	 */
	bool doubtful;
};

/* Between the two, notes go to `f`. At other times they cost nothing. */
void file_deps_begin(struct file_deps *f);
void file_deps_end(void);
void file_deps_release(struct file_deps *f);

/* Call it before looking. */
void file_deps_note(const char *path, enum dep_kind aspect);

/* Looks again. */
bool file_dep_holds(const struct file_dep *t);

#endif
