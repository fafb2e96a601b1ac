/*
 * Which files git tracks, read from its index. Git itself is never run.
 *
 * libgit2 refuses an index that is split, sparse or of a SHA-256 repository.
 * Every file there would count as tracked, and each write to a log would make a
 * version.
 */
#ifndef TREE_GIT_INDEX_H
#define TREE_GIT_INDEX_H

#include "scanner/base/buf.h"
#include "scanner/base/table.h"
#include "scanner/git/layout.h"

#define GIT_HASH_MAX 32

/* What git saw when it last added or checked a file. */
struct git_entry {
	uint32_t seconds, nanoseconds; /* the file's mtime */
	uint32_t mode, size;
	unsigned char hash[GIT_HASH_MAX];
	bool sparse; /* it is left out of the work tree */
};

struct git_index {
	char *file; /* the index, or NULL outside a repository */
	char *top;  /* the working tree, or NULL likewise */
	size_t hash_size;
	struct table tracked; /* entries, by their paths within the folder */
	/* Nothing in the folder has been added since a commit or a checkout. */
	bool committed;
	bool unmerged; /* some file of the whole work tree has a conflict */
	bool split; /* so an entry may be out of date, or have been removed */
	bool unreadable;
};

/* Reads the entries of the files below `dir`, which is a real path. */
void git_index_read(struct git_index *index, const char *dir);

/* Reads all of a work tree's index, or of `file` unless that is NULL. */
void git_index_read_all(struct git_index *index, const struct git_layout *l,
			const char *file);
void git_index_release(struct git_index *index);

/* `path` is within the folder. Also true if the index could not be read. */
bool git_index_tracks(const struct git_index *index, const char *path);

/*
 * Parses an index file; see gitformat-index(5). Adds the entries whose paths
 * start with `prefix`, without the prefix. If the index is split, sets `shared`
 * to the hash of the shared index. Returns false if the file is malformed.
 */
bool git_index_parse(struct git_index *index, struct span bytes,
		     size_t hash_size, const char *prefix, struct span *shared);

#endif
