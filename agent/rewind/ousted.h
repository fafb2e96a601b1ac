/* The clean lines that a stained one took the place of. */
#ifndef REWIND_OUSTED_H
#define REWIND_OUSTED_H

#include "agent/rewind/stain.h"

/* Set the first three and zero the rest. */
struct ousted {
	struct stains *stains;
	void (*take)(void *context, const struct sheet *sheet, size_t line);
	void *context;

	struct table done;  /* lines, by birthplace */
	struct table diffs; /* by version and file */
};

/*
 * Hands over those of one line, in order, and none twice. What it replaced may
 * have been stained too, and then what that replaced counts.
 */
void ousted_by(struct ousted *o, const struct sheet *sheet, size_t line);
void ousted_release(struct ousted *o);

#endif
