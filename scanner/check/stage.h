/* Copies to the disk what the harnesses would load from a checkout. */
#ifndef CHECK_STAGE_H
#define CHECK_STAGE_H

#include "scanner/check/side.h"

struct stage {
	struct checkout *checkout;
	VEC(struct checkout_file *) chosen;
	char *dir;	      /* once they have been copied */
	struct strings files; /* then, all of the checkout's, copied or not */
};

/* Chooses the files that can decide whether a route works. */
void stage_init(struct stage *s, struct side *side);

/* Is any of them among these paths? */
bool stage_has_any(const struct stage *s, const struct table *paths);

/* Copies them to a temporary folder, out of which no link leads. */
int stage_copy(struct stage *s, const char *name);
void stage_release(struct stage *s);

#endif
