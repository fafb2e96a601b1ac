/*
 * How checkpoint_command has fared, in a file of the state folder. It is not in
 * the store, since the process that runs the command is no writer.
 */
#ifndef DAEMON_DELIVERY_H
#define DAEMON_DELIVERY_H

#include "agent/config/settings.h"
#include "agent/store/chain.h"

struct delivery {
	struct head head; /* of the last checkpoint that the command took */
	int64_t time;	  /* when it did, or 0 */
	int64_t tried;	  /* when the latest try ended */
	char *failure;	  /* how, or NULL if it went well */
	int64_t failing_since;
	bool offline; /* that try was not allowed to use the network */
};

/* What is known of another command than the settings have is left out. */
void delivery_read(struct delivery *d, const struct settings *s);
int delivery_write(const struct delivery *d, const struct settings *s);
void delivery_release(struct delivery *d);

/* Has all of the chain up to this head been delivered? */
bool delivery_covers(const struct delivery *d, const struct head *head);

#endif
