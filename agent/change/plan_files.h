/* Plans the steps that give an item another set of files. */
#ifndef CHANGE_PLAN_FILES_H
#define CHANGE_PLAN_FILES_H

#include "agent/change/plan.h"

/* The state folder's subfolder for files that had to make way for others. */
#define DISPLACED_AREA "displaced"

/*
 * Adds the steps that turn the files `have` into the files `want`. The skill is
 * now at `dir`, if anywhere, and will be at part->path when the steps run. A
 * file that the record does not hold stays, unless it is in the way: then it is
 * moved to DISPLACED_AREA. Credentials and runtime data always stay. For an
 * item that is one file, `dir` is that file, and its folder is left alone.
 */
void plan_files(struct plan *p, struct part *part, const char *dir,
		const struct tree *have, const struct tree *want);

/*
 * As plan_files(), but also brings back folder modes and missing runtime data.
 * Unless `only` is NULL, just the files at or below that path are restored.
 */
void plan_restored_files(struct plan *p, struct part *part, const char *dir,
			 const struct tree *have, const struct tree *want,
			 const char *only);

#endif
