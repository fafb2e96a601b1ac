/* Brings copies of skills back from quarantine, whatever lies in their place.
 */
#ifndef CHANGE_RELEASE_H
#define CHANGE_RELEASE_H

#include "agent/change/quarantine.h"
#include "scanner/base/table.h"

/* The folder of the state folder that takes what has no place to go back to. */
#define RELEASE_SHELF "displaced"

/* The releases of one plan, each of which must allow for those before it. */
struct releases {
	struct plan *plan;
	struct table
		arrivals;     /* by the path that it goes to: where it is now */
	struct table folders; /* that will hold those */
};

void releases_init(struct releases *r, struct plan *p);
void releases_release(struct releases *r);

/*
 * Adds a part that empties the copy's place in quarantine. Nothing that lies in
 * the skill's place is replaced: files that are not there join it, and the rest
 * go to RELEASE_SHELF, with a note for each that differs.
 */
void releases_add(struct releases *r, const struct held_copy *copy);

#endif
