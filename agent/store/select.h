/* From what a person types to one version of one skill. */
#ifndef STORE_SELECT_H
#define STORE_SELECT_H

#include "agent/store/version.h"

/*
 * Takes NAME, PLUGIN:NAME or a path from `cwd`, with or without @N; without,
 * the latest. Of several copies, a name means the one that loads in `cwd`. The
 * name of an item that is one file is its base name.
 * Sets `numbered` to say which. Returns 0, SELECT_UNKNOWN if no skill fits, or
 * -1 if several fit or there is no such version. Neither is raised as an error,
 * since many callers have another way to go on.
 */
#define SELECT_UNKNOWN (-2)
int select_version(struct store *s, const char *cwd, const char *text,
		   struct version *v, bool *numbered);

/*
 * The latest version of the copy that the text means, whatever its @N. That
 * version may belong to another copy.
 */
int select_skill(struct store *s, const char *cwd, const char *text,
		 struct version *v);

/* Is the text a path, and not a name? */
bool select_is_path(const char *text);

/* After select_version() has failed: raises the error, and returns -1. */
int select_raise(struct store *s, const char *cwd, const char *text);

/* The message for SELECT_UNKNOWN, with any suggestion. The caller frees it. */
char *select_unknown_message(struct store *s, const char *text);

/*
 * The newest version recorded at a real path, or else at the nearest folder
 * above it. False if there is none.
 */
bool select_enclosing(struct store *s, const char *path, struct version *v);

#endif
