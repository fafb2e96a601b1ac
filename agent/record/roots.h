/*
 * Where to search for items: the places of the user and of each known project,
 * kept up to date with the harnesses' settings.
 */
#ifndef RECORD_ROOTS_H
#define RECORD_ROOTS_H

#include "agent/config/settings.h"
#include "agent/store/store.h"
#include "scanner/load/load_places.h"

struct roots {
	struct strings paths;	    /* of the folders that hold skills */
	struct file_patterns files; /* for the other kinds of item */
	struct table known;	    /* both, as a set */
	struct table loaded;	    /* the folders that some harness searches */
	struct table unwalked;	    /* those that have never been walked */
	struct strings unread; /* settings that could not be read, and why */
	bool changed;	       /* since roots_walked() */

	/* What those are made from: */
	struct strings given;	  /* by our own settings */
	VEC(struct site *) sites; /* the user's, and then each project's */
	struct table sites_by_dir;
	const struct profiles *profiles;
	const struct ignore *ignore;
	int64_t depth; /* of the walk */
	struct store *store;
};

void roots_load(struct roots *r, struct store *s,
		const struct settings *settings,
		const struct profiles *profiles, const struct ignore *ignore);
void roots_release(struct roots *r);

void roots_add(struct roots *r, const char *path);

/* Notes that a project is in use, and adds its places. False if it is gone. */
bool roots_add_project(struct roots *r, const char *dir);

/* The same, where its single files are known to have come of late. */
bool roots_add_new_project(struct roots *r, const char *dir);

/*
 * Brings the lists up to date with the harnesses' settings, and has the mirror
 * watch those. Call it before each walk. Returns false if they were changing
 * meanwhile, so that it must soon be called again.
 */
bool roots_refresh(struct roots *r, struct mirror *m);

/* Marks all roots as walked, so that a skill that appears later is new. */
void roots_walked(struct roots *r);

/* Is the absolute path in a root, as it is spelled? */
bool roots_hold(const struct roots *r, const char *path);

/* Does the absolute path, as it is spelled, fit a pattern for single files? */
bool roots_hold_file(const struct roots *r, const char *path);

/* Is the real path in a root, once the links to that are resolved? */
bool roots_hold_real(const struct roots *r, const char *real);

/* Forgets projects that are gone and were last seen before `time`. */
void roots_expire(struct store *s, int64_t time);

#endif
