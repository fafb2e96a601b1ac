/*
 * The process that hands checkpoints to the user's command. It is split off
 * before the watcher gives up the network. The watcher only wakes it: it reads
 * and signs the head itself, and so nothing else of the watcher's gets out.
 */
#ifndef UPKEEP_COURIER_H
#define UPKEEP_COURIER_H

#include "agent/config/settings.h"

struct courier {
	int socket; /* -1 if there is no such process */
};

/* Starts one if the settings have a command. No store may be open yet. */
int courier_start(struct courier *c, const struct settings *s);

/* Has it deliver the chain's head, unless it has already. Never waits. */
void courier_wake(struct courier *c);

/* Leaves it a few seconds in which to deliver the last head alone. */
void courier_close(struct courier *c);

/* Is one at work for this state folder? */
bool courier_running(const char *state_dir);

#endif
