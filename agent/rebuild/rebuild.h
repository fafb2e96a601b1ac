/* Plans to replace a revoked source's descendant with a clean successor. */
#ifndef REBUILD_REBUILD_H
#define REBUILD_REBUILD_H

#include "agent/rebuild/check.h"

/* Each string may be NULL. */
struct rebuild_options {
	const char *test; /* a shell command to test the successor with */
	const char *out;  /* a new folder to write the successor to */
	const char *from; /* a folder with the successor, edited by the user */
};

/*
 * For a skill's latest version. Adds one part, which has steps only if the
 * verification passed, and adds the successor's diff to `patch`.
 */
int rebuild_plan(struct plan *p, const struct settings *settings,
		 const struct version *latest,
		 const struct rebuild_options *options, struct buf *patch,
		 struct verification *verification);

/* The number of the version that a rebuild published, or 0. */
int64_t rebuild_published(struct store *s, const struct operation *op);

/* Sets skill, path, version, from, published and verification. */
void rebuild_encode(json_object *o, const struct operation *op,
		    int64_t published);

#endif
