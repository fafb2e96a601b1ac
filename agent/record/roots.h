/* Where to search for skills: harnesses', the user's and projects' folders. */
#ifndef RECORD_ROOTS_H
#define RECORD_ROOTS_H

#include "agent/config/settings.h"

#include "agent/store/store.h"
#include "scanner/base/table.h"
#include "scanner/harness/profile.h"
#include <sys/stat.h>

struct roots {
	struct strings paths;
	struct table known;	 /* the paths, as a set */
	struct table unwalked;	 /* the paths that have never been walked */
	struct table visited;	 /* working directories already learned from */
	struct strings patterns; /* roots relative to a project */
	struct store *store;
	bool changed; /* since roots_walked() */
};

void roots_load(struct roots *r, struct store *s,
		const struct settings *settings,
		const struct profiles *profiles);
void roots_release(struct roots *r);

void roots_add(struct roots *r, const char *path);

/* Adds the roots of a session's working directory and of its parents. */
void roots_learn_dir(struct roots *r, const char *dir);

/* If the path has a project's root in it, adds the roots of that project. */
void roots_learn_file(struct roots *r, const char *path);

/* Marks all roots as walked, so that a skill that appears later is new. */
void roots_walked(struct roots *r);

/* Is the absolute path in a root, as it is spelled? */
bool roots_hold(const struct roots *r, const char *path);

/* Is the path in a folder that has the same name as a project's root? */
bool roots_resemble(const struct roots *r, const char *path);

/* Is the real path in a root, once the links to that are resolved? */
bool roots_hold_real(const struct roots *r, const char *real);

/* Forgets projects that are gone and were last seen before `time`. */
void roots_expire(struct store *s, int64_t time);

/* The value of the path or of its nearest parent in the table, or NULL. */
void *table_get_nearest(const struct table *t, const char *path);

/* Calls stat(2) or lstat(2) on the path, or its nearest parent that exists. */
struct stat stat_nearest(const char *path,
			 int (*fn)(const char *, struct stat *));

#endif
