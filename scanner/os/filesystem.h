/* Asks the kernel whether a file is remote, or is being written. */
#ifndef OS_FILESYSTEM_H
#define OS_FILESYSTEM_H

#include <stdbool.h>

/*
 * Returns the name of the path's file system, such as "NFS", if it can change
 * without this kernel's knowledge. NULL if it is local, or if statfs(2) fails.
 */
const char *filesystem_remote_type(const char *path);

/*
 * Returns a file at or below `path` that is open for writing, for the caller to
 * free; or NULL. The kernel reports only on the user's own files, on a local
 * file system.
 */
char *filesystem_find_open_for_write(const char *path);

/*
 * Returns a descriptor of the file. Until that is closed, whoever opens the
 * file for writing has to wait. LEASE_REFUSED if it is open for writing
 * already, and -1 where the kernel gives no lease.
 */
#define LEASE_REFUSED (-2)
int filesystem_lease(const char *path);

/* False if someone has begun to wait. */
bool filesystem_lease_holds(int fd);

/*
 * Makes whoever else opens the file wait, or ends that. It does nothing if the
 * file is open elsewhere already, or the kernel gives no lease.
 */
void filesystem_exclude(int fd, bool others);

#endif
