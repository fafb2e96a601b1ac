/*
 * Everywhere that any harness may load from. The watcher records these places,
 * and the gate and `doctor` look in them.
 */
#ifndef LOAD_LOAD_PLACES_H
#define LOAD_LOAD_PLACES_H

#include "scanner/load/harness_config.h"

/* The lists of a load_places. The files of each kind come before these. */
enum { LIST_ROOTS = KINDS, LIST_LOADED, LIST_INPUTS, LIST_ERRORS, LISTS };

/* All zeros is empty. */
struct load_places {
	struct strings roots;  /* as for walk_roots() */
	struct strings loaded; /* those that a harness itself searches */
	struct file_patterns files;
	struct strings inputs, errors;	 /* as in struct harness_config */
	struct table added[LISTS];	 /* so that no list has a path twice */
	const struct load_places *above; /* what it has is not added; or NULL */
};

/*
 * Adds the places of a session that starts in `cwd`, or if that is NULL, those
 * that are the same in every folder. The first need not include the second.
 */
void load_places_find(struct load_places *p, const struct profiles *profiles,
		      const char *cwd, struct documents *documents);

/* Adds both, for `cwd` and each folder above it. `cwd` may be NULL. */
void load_places_find_all(struct load_places *p,
			  const struct profiles *profiles, const char *cwd);

/* Adds the roots and files of `other`. */
void load_places_merge(struct load_places *p, const struct load_places *other);

/* Frees what is needed only to add more, or to be `above` others. */
void load_places_seal(struct load_places *p);

/* Have they the same roots, files and errors? */
bool load_places_equal(const struct load_places *a,
		       const struct load_places *b);

void load_places_release(struct load_places *p);

#endif
