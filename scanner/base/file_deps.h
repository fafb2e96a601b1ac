/*
 * Lists the files that a computation depends on, so that its result can be
 * cached until one of them changes. file_read(), file_stat(), file_lstat(), the
 * functions of path.h, mirrors and snapshots note their own paths. Code whose
 * result is cached must not read the disk in any other way.
 */
#ifndef BASE_FILE_DEPS_H
#define BASE_FILE_DEPS_H

#include "scanner/base/buf.h"
#include "scanner/base/table.h"

enum dep_kind {
	DEPENDS_ON_NAME,    /* which file the path is, by lstat(2) */
	DEPENDS_ON_TARGET,  /* which file the path leads to, by stat(2) */
	DEPENDS_ON_CONTENT, /* that file's bytes, or a directory's names */
	DEPENDS_ON_REAL,    /* the result of path_real() */
};

struct file_dep {
	char *path;
	uint64_t stamp; /* a hash of all that the kind covers */
	enum dep_kind kind;
	/* The file may be written through another hard link. */
	bool hard_linked;
};

struct file_deps {
	VEC(struct file_dep) list;
	/* Some file is so new that a change might not alter its timestamps. */
	bool too_recent;
};

/* From begin to end, notes go to `deps`. At other times they cost nothing. */
void file_deps_begin(struct file_deps *deps);
void file_deps_end(void);
void file_deps_release(struct file_deps *deps);

/* Call this before reading the path, so that no change falls in between. */
void file_deps_note(const char *path, enum dep_kind kind);

/* Does the path still have the stamp that was noted? */
bool file_dep_is_current(const struct file_dep *dep);

/* A folder that lacks some names. */
struct dep_folder {
	struct file_dep listing;
	bool trusted; /* while `listing` is current, the names are absent */
	struct strings absent; /* paths */
};

/*
 * Deps that are checked often. Most are of files that do not exist, and those
 * cost one system call for each folder. All zeros is empty.
 */
struct dep_set {
	struct file_deps single;
	VEC(struct dep_folder) folders;
};

void dep_set_add(struct dep_set *set, const struct file_dep *dep);
void dep_set_release(struct dep_set *set);

/* If true, all its deps are current. If false, they still may be. */
bool dep_set_is_current(struct dep_set *set);

#endif
