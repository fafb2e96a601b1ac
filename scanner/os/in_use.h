/* Whether some process is writing to a file. */
#ifndef OS_IN_USE_H
#define OS_IN_USE_H

/*
 * The path of a file at or below `path` that is open for writing, which the
 * caller frees; or NULL. The kernel tells only of the user's own files, on a
 * local file system.
 */
char *in_use_find(const char *path);

#endif
