/* Which files git tracks, read from its index. Git itself is never run. */
#ifndef TREE_GIT_INDEX_H
#define TREE_GIT_INDEX_H

#include "scanner/base/buf.h"
#include "scanner/base/table.h"

#define GIT_HASH_MAX 32

/* What git saw when it last added or checked a file. */
struct git_entry {
	uint32_t seconds, nanoseconds; /* of its last write */
	uint32_t mode, size;
	unsigned char hash[GIT_HASH_MAX];
};

struct git_index {
	char *file; /* the index, or NULL outside a repository */
	char *top;  /* of the working tree, likewise */
	size_t hash_size;
	struct table tracked; /* entries, by their paths within the folder */
	/* Nothing in the folder has been added since a commit or a checkout. */
	bool committed;
	bool unreadable;
};

/* For the files below `dir`, which is a real path. */
void git_index_read(struct git_index *index, const char *dir);
void git_index_release(struct git_index *index);

/* True also if the index could not be read. */
bool git_index_tracks(const struct git_index *index, const char *path);

/*
 * Adds the entries of an index whose paths start with `prefix`, less that, and
 * sets `shared` to the hash of the index that it is split from, if any. Set
 * index->hash_size first. See gitformat-index(5). False if it is malformed.
 */
bool git_index_parse(struct git_index *index, struct span bytes,
		     const char *prefix, struct span *shared);

#endif
