/* Stores what a call does to the lines of an item, as keyed hashes. */
#ifndef RECORD_HUNKS_H
#define RECORD_HUNKS_H

#include "agent/record/recorder.h"
#include "agent/store/call_write.h"

/* Appends the hunks of all the action's targets with that path, if known. */
void hunks_of_path(const struct action *a, const char *path, struct buf *out);

/* Stores them for the call write, unless they are empty. They age from `seen`.
 */
void hunks_store(struct recorder *r, const struct call_write *c,
		 struct span hunks, int64_t seen);

#endif
