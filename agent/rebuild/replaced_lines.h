/* Finds the clean lines that a revoked line replaced. */
#ifndef REBUILD_REPLACED_LINES_H
#define REBUILD_REPLACED_LINES_H

#include "agent/rebuild/revoked_lines.h"

typedef void replaced_fn(void *context, const struct file_view *fv,
			 size_t line);

struct replaced_lines {
	struct revoked_lines *revoked;
	replaced_fn *fn;
	void *context;
	struct table seen;  /* lines, by where they were first written */
	struct table diffs; /* by version and file */
};

void replaced_lines_init(struct replaced_lines *r,
			 struct revoked_lines *revoked, replaced_fn *fn,
			 void *context);
void replaced_lines_release(struct replaced_lines *r);

/*
 * Calls `fn` for each line that this one replaced, in order, and never twice
 * for one line. A replaced line that is revoked too is followed further back.
 */
void replaced_lines_by(struct replaced_lines *r, const struct file_view *fv,
		       size_t line);

#endif
