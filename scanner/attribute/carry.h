/* Carries lines from one version to the next, through moves and edits. */
#ifndef ATTRIBUTE_CARRY_H
#define ATTRIBUTE_CARRY_H

#include "scanner/attribute/linemap.h"
#include "scanner/base/limit.h"
#include "scanner/text/scheme.h"
#include "scanner/tree/tree.h"

/* A version's files and lines. All zeros is a skill that does not exist. */
struct state {
	int64_t version;
	struct tree tree;
	struct linemap map;
};

void state_release(struct state *s);

struct file_change {
	const char *path; /* borrowed from a tree */
	size_t added, removed;
};

struct carry {
	const struct scheme *scheme;
	/* Replaces `out` with a file's content, or nothing if it is lost. */
	void (*load)(void *context, const struct digest *hash, struct buf *out);
	void *context;
	const struct state *before;
	/* An older version that may be coming back, or NULL. */
	const struct state *earlier;
	bool restoring; /* it is: its files come back with their lines as they
			   were */

	VEC(struct file_change) changes; /* the caller frees it */
	unsigned limits;		 /* that were met */
};

/*
 * Fills in the changes, and the map of `after` from its tree. It holds two
 * files at a time, and beyond them a bounded amount of memory.
 */
void carry_lines(struct carry *c, struct state *after);

#endif
