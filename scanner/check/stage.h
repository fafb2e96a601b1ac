/* Copies to the disk what the harnesses would load from a checkout. */
#ifndef CHECK_STAGE_H
#define CHECK_STAGE_H

#include "scanner/check/side.h"

struct stage {
	char *dir;
	struct strings files; /* all of the checkout's, copied or not */
};

/* No link leads out of the copy. Release the result either way. */
int stage_make(struct stage *out, struct side *side, const char *name);
void stage_release(struct stage *s);

#endif
