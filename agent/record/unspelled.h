/* Who wrote the lines that are in no call's own text, and through what pipe. */
#ifndef RECORD_UNSPELLED_H
#define RECORD_UNSPELLED_H

#include "agent/record/candidate.h"

/*
 * `runner` is the call that best fits the time of the write. `spelled` says
 * that some line of the file is accounted for.
 */
void unspelled_assign(struct finder *f, const struct delta_file *file,
		      struct candidate *runner, bool spelled);

/*
 * A skill that was found has a past that nobody watched. What no call spells
 * out may have come through any pipe since the file was last replaced.
 */
void unspelled_assign_past(struct finder *f, const struct delta_file *file);

#endif
