/*
 * Folders reached without following a link, so that nothing in a skill can lead
 * a write elsewhere. Failure is -1 with errno set, and no message.
 */
#ifndef CHANGE_FOLDER_H
#define CHANGE_FOLDER_H

#include "scanner/tree/ignore.h"

/* A file on its way into place, which is no part of any version. */
#define FOLDER_TEMP OUR_TEMP_FILE

/* Opens the folder `name`, which is one component, for reading. */
int folder_enter(int dir, const char *name);

/*
 * Opens the folder that holds an absolute path, and with `create` makes what is
 * missing of it. A link on the way is ENOTDIR, and ".." is EINVAL.
 */
int folder_of(const char *path, bool create);

/* Removes the empty folders that hold `path` and lie below `top`. */
void folder_prune(const char *path, const char *top);

/* Could entries be added to the nearest folder above `path`, or taken away? */
int folder_writable(const char *path);

/* Removes a folder of our own with all that is in it, as far as it can. */
void folder_remove(const char *dir);

/* Makes its list of names durable, where the file system can. */
int folder_sync(int dir);

#endif
