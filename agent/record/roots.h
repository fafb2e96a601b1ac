/* Where to search for skills: harnesses', the user's and projects' folders. */
#ifndef RECORD_ROOTS_H
#define RECORD_ROOTS_H

#include "agent/config/settings.h"
#include "agent/store/store.h"
#include "scanner/base/table.h"
#include "scanner/harness/profile.h"

struct roots {
	struct strings paths;
	struct table known;    /* the same */
	struct table unwalked; /* those whose skills have never been seen */
	struct table visited;  /* working directories already learned from */
	struct strings patterns;
	struct store *store;
	bool changed; /* since roots_walked() */
};

void roots_load(struct roots *r, struct store *s,
		const struct settings *settings,
		const struct profiles *profiles);
void roots_release(struct roots *r);

void roots_add(struct roots *r, const char *path);

/* A session works here: adds its project, and those above it. */
void roots_learn_dir(struct roots *r, const char *dir);
bool roots_visited(const struct roots *r, const char *dir); /* learnt so */

/* A session writes here: adds its project, if it is in a project root. */
void roots_learn_file(struct roots *r, const char *path);

/* From now on, a skill that turns up in one of these roots is a new one. */
void roots_walked(struct roots *r);

/* Is the absolute path in a root, as it is spelled? */
bool roots_hold(const struct roots *r, const char *path);

/* Is the path in a folder that has the same name as a project's root? */
bool roots_resemble(const struct roots *r, const char *path);

/* Is the real path in a root, once the links to that are resolved? */
bool roots_hold_real(const struct roots *r, const char *real);

/* Forgets projects that are gone and were last seen before `time`. */
void roots_expire(struct store *s, int64_t time);

#endif
