/* Searches a successor's bytes for what is left of the revoked sources. */
#ifndef REWIND_RESIDUE_H
#define REWIND_RESIDUE_H

#include "agent/lineage/lens.h"
#include "agent/rewind/successor.h"

struct residue {
	const struct successor *s;
	struct lens lens;
	struct digest key; /* the store's, if `keyed` */
	bool keyed;
};

/* Close it either way. */
int residue_open(struct residue *r, const struct successor *s,
		 const struct settings *settings);
void residue_close(struct residue *r);

/* False if all that is known of some source is the lines that came from it. */
bool residue_knows_sources(const struct residue *r);

/* Adds a clause for each line of that file of the tree that has any. */
void residue_find(struct residue *r, size_t file, const struct lines *lines,
		  struct strings *faults);

#endif
