/*
 * Reads a file that is compressed with zstd, by the offsets of its content.
 * Reading on is cheap, as is going back by less than a megabyte.
 *
 * Failure is -1 with errno set: to EILSEQ if the data is cut short or corrupt,
 * and to EFBIG if it needs a window of over 128 MiB or unpacks to over 256 MiB
 * plus 200 times its size. What comes before the fault can still be read.
 */
#ifndef TRANSCRIPT_ZSTD_FILE_H
#define TRANSCRIPT_ZSTD_FILE_H

#include <sys/stat.h>

#include "scanner/base/buf.h"

struct zstd_file;

/* Borrows `fd`, whose status is `st`. */
struct zstd_file *zstd_file_open(int fd, const struct stat *st);
void zstd_file_close(struct zstd_file *z);

/* Adds up to `want` bytes to `out`, and returns as pread(2) does. */
ssize_t zstd_file_read(struct zstd_file *z, int64_t offset, size_t want,
		       struct buf *out);

/* Unpacks a little towards `offset`. Returns 1 if there is further to go. */
int zstd_file_approach(struct zstd_file *z, int64_t offset);

#endif
