/* Hands checkpoints to the user's command, and never waits for it. */
#ifndef UPKEEP_COURIER_H
#define UPKEEP_COURIER_H

#include <sys/types.h>

#include "scanner/base/buf.h"

/* Set the first, which may be NULL, and zero the rest. */
struct courier {
	const char *command;
	struct buf note; /* the latest; it vouches for all before it */
	bool unsent;
	pid_t child;
	int64_t due; /* when the child is ended, or the next may start */
};

void courier_give(struct courier *c, struct span note);

/* Does what is due, and returns when to call it again, by the steady clock. */
int64_t courier_tend(struct courier *c);

/* Starts the command for an unsent note, and leaves it to finish alone. */
void courier_close(struct courier *c);

#endif
