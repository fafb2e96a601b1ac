/* What kind of file system holds a path. */
#ifndef OS_MOUNT_H
#define OS_MOUNT_H

/*
 * The name of the file system, such as "NFS", if it can change without this
 * kernel's knowledge. NULL if it is local, or the path cannot be looked at.
 */
const char *mount_remote(const char *path);

#endif
