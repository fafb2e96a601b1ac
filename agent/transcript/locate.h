/*
 * Finds a transcript's file. A transcript in JSON Lines keeps its path when it
 * is compressed, and the file is then that path plus ".zst". The caller frees
 * each result.
 */
#ifndef TRANSCRIPT_LOCATE_H
#define TRANSCRIPT_LOCATE_H

#include <sys/stat.h>

#include "scanner/harness/profile.h"

/* The length of the transcript's path, or name, at the start of a file's. */
size_t locate_plain_length(const char *file);

/* The file that holds it, the plain one if both do; or NULL with errno set. */
char *locate_file(const char *path, struct stat *st);

/* Does each of these transcripts have a name of its own, wherever it lies? */
bool locate_goes_by_name(const struct transcript_kind *kind);

/*
 * A transcript's path today: `path`, unless that is gone and just one of the
 * harness's transcripts has the same name.
 */
char *locate_moved(const struct profile *profile, const char *path);

#endif
