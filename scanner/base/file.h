/* Reading and writing files. Failure is -1 with errno set, and no message. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include <sys/stat.h>

#include "scanner/base/buf.h"

/*
 * Opens a regular file for reading and fills `st`. A FIFO or a device is
 * refused without waiting for it. `flags` may add O_NOFOLLOW.
 */
int file_open(int dir, const char *name, int flags, struct stat *st);

/* Both append to `out`. A file of more than `max` bytes fails with EFBIG. */
int file_read_fd(int fd, struct buf *out, size_t max);
int file_read(const char *path, struct buf *out, size_t max);

/* The cause of such a failure, in words. */
const char *file_read_error(int error);

/* stat(2) and lstat(2), which also call file_deps_note(). */
int file_stat(const char *path, struct stat *st);
int file_lstat(const char *path, struct stat *st);

/* Returns the text of a symbolic link, for the caller to free; or NULL. */
char *file_link(int dir, const char *name);

int file_write_fd(int fd, struct span data);

/* Sends all of `data` on a socket. False, with no SIGPIPE, if the peer left. */
bool file_send(int fd, struct span data);

/* Replaces the file atomically, and syncs it and its directory. */
int file_replace(const char *path, struct span data, mode_t mode);

/* Creates a directory and any missing parents. */
int file_mkdirs(const char *path, mode_t mode);

/* Closes `fd` unless it is negative, and leaves errno alone. */
void file_close(int fd);

#endif
