/* Hashes the target of a link in a skill. Its bytes are never stored. */
#ifndef TREE_TARGET_H
#define TREE_TARGET_H

#include "scanner/base/digest.h"
#include "scanner/tree/ignore.h"

/* A file, or a folder and what is in it. */
struct link_target {
	VEC(struct target_part {
		char *path;
		size_t top; /* the length of the target's own path */
		unsigned mode;
	}) parts;
	int64_t bytes;
	int64_t written;     /* when a file last changed */
	uint64_t stamp;	     /* changes whenever the hash may have */
	const char *problem; /* why it is not followed, or NULL */
};

/*
 * Lists the file or folder at a real path, without reading any file. In a
 * folder it leaves out the names that a snapshot would, and skills, which have
 * versions of their own.
 */
void target_list(struct link_target *t, const struct ignore *ignore,
		 const char *path);
void target_release(struct link_target *t);

/*
 * Returns a file's SHA-256, which is keyed for a credential or if `secret` is
 * set. For a folder, returns a hash of its files' names, modes and hashes.
 */
struct digest target_hash(struct link_target *t, const struct ignore *ignore,
			  const struct digest *key, bool secret);

/* Is this real path one that must never be opened? */
bool target_is_off_limits(const struct ignore *ignore, const char *path);

#endif
