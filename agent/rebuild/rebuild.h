/* Plans that put a clean successor in the place of a revoked source's heir. */
#ifndef REBUILD_REBUILD_H
#define REBUILD_REBUILD_H

#include "agent/rebuild/successor.h"

/* Each string may be NULL. */
struct rebuild_options {
	struct successor_test test;
	const char *out;  /* a new folder to write the successor to */
	const char *from; /* a folder that has it, as the user edited it */
};

/*
 * For a skill's latest version. Adds one part with its verification, which has
 * steps only if that passed, and adds the successor's diff to `patch`.
 */
int rebuild_plan(struct plan *p, const struct settings *settings,
		 const struct version *latest,
		 const struct rebuild_options *options, struct buf *patch);

/* Sets skill, path, version, from, published and verification. */
void answer_rebuild(json_object *o, struct store *s,
		    const struct operation *op);

#endif
