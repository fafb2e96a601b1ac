/*
 * Which paths in a folder are items, or would be if they existed: those that
 * the watcher's roots and patterns cover, and those that are on record.
 */
#ifndef ELSEWHERE_ITEM_PATHS_H
#define ELSEWHERE_ITEM_PATHS_H

#include "agent/config/settings.h"
#include "agent/store/version.h"
#include "scanner/base/path.h"
#include "scanner/base/table.h"
#include "scanner/tree/pattern.h"

/* Below a root. A pattern of the kind "skill" names a skill's main file. */
#define ANY_SKILL "**/" SKILL_FILE

/* A pattern, cut before its first wildcard. */
struct item_path {
	char *start; /* as it is spelled, or the real path of that */
	char *rest;  /* or "" */
	enum item_kind kind;
	const struct version *recorded; /* the item at `start`, or NULL */
};

/* For the whole machine, sorted by `start`. */
struct item_paths {
	struct item_path *v;
	size_t n, cap;
	struct versions latest;
	struct strings projects; /* real paths */
	struct strings places;	 /* where the user's own patterns start */
};

/* Release `all` either way. */
int item_paths_load(struct item_paths *all, const struct settings *settings,
		    struct store *s);
void item_paths_release(struct item_paths *all);

/* For one tree of files, by paths within it. All zeros is empty. */
struct item_scope {
	struct file_patterns patterns;
	struct table listed;   /* those, as a set */
	struct table recorded; /* of struct scope_items */
};

/* The latest versions of the items that have been at one path. */
struct scope_items {
	VEC(const struct version *) list;
};

/* Adds what counts in the real folder `dir`, as if that lay at `at`, or "". */
void item_scope_add(struct item_scope *scope, const struct item_paths *all,
		    const char *dir, const char *at);
void item_scope_add_pattern(struct item_scope *scope, enum item_kind kind,
			    const char *at, const char *pattern);
void item_scope_release(struct item_scope *scope);

/* Joins two relative paths, of which either may be "". Free the result. */
char *item_path_join(const char *a, const char *b);

#endif
