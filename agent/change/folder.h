/* Opens and removes folders without following links. */
#ifndef CHANGE_FOLDER_H
#define CHANGE_FOLDER_H

#include <sys/types.h>

#include "scanner/tree/ignore.h"

/*
 * No link in a skill can redirect a write that is made through these functions.
 * They fail with -1 and errno, and raise no error.
 */

/* Opens the folder `name`, which is one component, for reading. */
int folder_enter(int dir, const char *name);

/*
 * Opens the parent of an absolute path. With `create`, missing folders are
 * made. A link on the way is ENOTDIR, and ".." is EINVAL.
 */
int folder_open_parent(const char *path, bool create);

/* Removes the empty folders above `path` that lie below `top`. */
void folder_prune(const char *path, const char *top);

/* Fails unless the nearest existing folder above `path` is writable. */
int folder_writable(const char *path);

/* The mode of `name` in `dir`, as lstat(2) gives it; 0 if nothing is there. */
mode_t folder_entry_mode(const char *dir, const char *name);

/* Removes one of skilltrail's own folders recursively, and ignores errors. */
void folder_remove(const char *dir);

/* Makes a folder's entries durable, where the file system can. */
int folder_sync(int dir);

#endif
