/*
 * Tells skilltrail's own writes from others'.
 *
 * While an operation is unfinished, what it has done so far is not recorded, so
 * that each skill gets one version at the operation's end.
 */
#ifndef RECORD_OWN_WRITES_H
#define RECORD_OWN_WRITES_H

#include "agent/record/recorder.h"
#include "agent/store/attribution.h"
#include "agent/store/operation.h"

/*
 * The part of the unfinished operation that explains these files at a real
 * path, or NULL. An empty tree stands for a skill that is gone.
 */
const struct part *own_writes_part(const struct recorder *r, const char *path,
				   const struct tree *tree);

/* Fills in the writer of a version that an operation made. */
void own_writes_writer(struct recorder *r, const struct version *v,
		       struct writer *w);

/*
 * Replaces the diffed line map of each file that the operation built from
 * earlier lines with the map in its plan, which is exact.
 */
void own_writes_lines(const struct part *part, struct version_files *after);

#endif
