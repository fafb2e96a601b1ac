/*
 * The forms in which a snapshot keeps a file: whole, masked, or as a keyed
 * hash. Each function sets the type and the hash of `f`, which must have its
 * `unkeyed_hash`, and gives any content that may be stored to options->keep.
 */
#ifndef TREE_KEEP_H
#define TREE_KEEP_H

#include "scanner/tree/snapshot.h"

struct keeper {
	const struct snapshot_options *options;
	struct digest key;
};

void keep_whole(const struct keeper *k, struct tree_file *f,
		struct span content);
void keep_hash_only(const struct keeper *k, struct tree_file *f);

/* Masks the secrets that a subagent's settings give to its servers. */
void keep_subagent(const struct keeper *k, struct tree_file *f,
		   struct span content);

/*
 * Commands or prose must not escape the record by standing beside a key, or by
 * taking a credential's name. Such a file is masked, and any other has only a
 * hash. `run` says that the skill may run it.
 */
void keep_credential(const struct keeper *k, struct tree_file *f,
		     struct span content, enum credential_match match,
		     bool run);

/* What is stored for a credential whose content has this SHA-256. */
struct digest keep_keyed_hash(const struct digest *key,
			      const struct digest *hash);

#endif
