/* The hash of what a link in a skill leads to. Its bytes are never kept. */
#ifndef TREE_TARGET_H
#define TREE_TARGET_H

#include "scanner/base/digest.h"
#include "scanner/tree/ignore.h"

#define TARGET_FILES_MAX 2000
#define TARGET_BYTES_MAX ((int64_t)(256 * MIB))

/* A file, or a folder and what is in it. */
struct link_target {
	VEC(struct target_part {
		char *path;
		size_t top; /* where its name within the target starts */
		unsigned mode;
	}) parts;
	int64_t bytes;
	int64_t written;   /* when a file last changed */
	uint64_t stamp;	   /* differs if the hash may */
	const char *fault; /* why it is not followed, or NULL */
};

/*
 * Looks at a real path without reading any file. Of a folder it leaves out what
 * a skill would by name, and skills, which have versions of their own.
 */
void target_list(struct link_target *t, const struct ignore *ignore,
		 const char *path);
void target_release(struct link_target *t);

/*
 * Of a file, its SHA-256, which is keyed for a credential or if `secret` is
 * set. Of a folder, a hash of its files' names, modes and hashes.
 */
struct digest target_hash(struct link_target *t, const struct ignore *ignore,
			  const struct digest *key, bool secret);

/* Must nothing at this real path be opened? */
bool target_is_off_limits(const struct ignore *ignore, const char *path);

#endif
