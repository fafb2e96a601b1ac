/*
 * The process that hands checkpoints to the user's command. It is split off
 * before the watcher gives up the network. The watcher only wakes it: it reads
 * and signs the head itself, and so nothing else of the watcher's gets out.
 */
#ifndef DAEMON_CHECKPOINT_SEND_H
#define DAEMON_CHECKPOINT_SEND_H

#include "agent/config/settings.h"

struct checkpoint_sender {
	int socket; /* -1 if there is no such process */
};

/* Starts one if the settings have a command. No store may be open yet. */
int checkpoint_sender_start(struct checkpoint_sender *c,
			    const struct settings *s);

/* Has it deliver the chain's head, unless it has already. Never waits. */
void checkpoint_sender_wake(struct checkpoint_sender *c);

/* Leaves it a few seconds in which to deliver the last head alone. */
void checkpoint_sender_close(struct checkpoint_sender *c);

/* Is one at work for this state folder? */
bool checkpoint_sender_running(const char *state_dir);

#endif
