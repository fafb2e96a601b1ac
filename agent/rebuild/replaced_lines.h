/* The clean lines that a stained one took the place of. */
#ifndef REBUILD_REPLACED_LINES_H
#define REBUILD_REPLACED_LINES_H

#include "agent/rebuild/revoked_lines.h"

/* Set the first three and zero the rest. */
struct replaced_lines {
	struct revoked_lines *revoked_lines;
	void (*take)(void *context, const struct file_view *sheet, size_t line);
	void *context;

	struct table done;  /* lines, by birthplace */
	struct table diffs; /* by version and file */
};

/*
 * Hands over those of one line, in order, and none twice. What it replaced may
 * have been stained too, and then what that replaced counts.
 */
void replaced_lines_by(struct replaced_lines *o, const struct file_view *sheet,
		       size_t line);
void replaced_lines_release(struct replaced_lines *o);

#endif
