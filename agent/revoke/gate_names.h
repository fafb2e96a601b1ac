/* Tells apart the skills of one name that different plugins bring. */
#ifndef REVOKE_GATE_NAMES_H
#define REVOKE_GATE_NAMES_H

#include "agent/store/version.h"

/* The harnesses' roots, which are found when they are first needed. */
struct gate_names {
	struct store *store;
	const char *cwd; /* or NULL */
	bool loaded;
	VEC(struct named_root) roots;
};

void gate_names_release(struct gate_names *n);

/* A name without its plugin. Borrowed from `name`. */
const char *gate_name_base(const char *name);

/*
 * Could NAME or PLUGIN:NAME mean the skill of that name at this real path? It
 * could, unless it is known to mean another.
 */
bool gate_name_reaches(struct gate_names *n, const char *name,
		       const char *place);

#endif
