/* Who wrote the lines that are in no call's own text, and through what pipe. */
#ifndef ATTRIBUTE_INDIRECT_WRITES_H
#define ATTRIBUTE_INDIRECT_WRITES_H

#include "agent/attribute/candidate.h"

/*
 * `runner` is the call that best fits the time of the write. `spelled` says
 * that some line of the file is accounted for.
 */
void indirect_writes_assign(struct finder *f, const struct delta_file *file,
			    struct candidate *runner, bool spelled);

/*
 * A skill that was found has a past that nobody watched. What no call spells
 * out may have come through any pipe since the file was last replaced.
 */
void indirect_writes_assign_past(struct finder *f,
				 const struct delta_file *file);

#endif
