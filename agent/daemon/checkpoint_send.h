/*
 * The sender: a process that hands checkpoints to checkpoint_command.
 *
 * It is split off before the watcher gives up the network. The watcher only
 * wakes it. The sender reads and signs the head itself, so that nothing else of
 * the watcher's gets out.
 */
#ifndef DAEMON_CHECKPOINT_SEND_H
#define DAEMON_CHECKPOINT_SEND_H

#include "agent/config/settings.h"
#include "agent/store/chain.h"

struct checkpoint_sender {
	int socket; /* -1 if there is no such process */
};

/* Starts a sender if the settings have a command. No store may be open yet. */
int checkpoint_sender_start(struct checkpoint_sender *c,
			    const struct settings *s);

/* Has the sender deliver the chain's head, if that is new. Never waits. */
void checkpoint_sender_wake(struct checkpoint_sender *c);

/* The sender then has a few seconds in which to deliver the last head. */
void checkpoint_sender_close(struct checkpoint_sender *c);

/* Is a sender at work for this state folder? */
bool checkpoint_sender_running(const char *state_dir);

/*
 * How checkpoint_command has fared. This is kept in a file of the state folder,
 * since the sender may not write to the store.
 */
struct delivery {
	struct head head; /* of the last checkpoint that the command took */
	int64_t time;	  /* when it took that, or 0 */
	int64_t tried;	  /* when the latest try ended */
	char *failure;	  /* how that try failed, or NULL */
	int64_t failing_since;
	bool offline; /* that try was not allowed to use the network */
};

/* Gives all zeros if the file is lost, damaged or about another command. */
void delivery_read(struct delivery *d, const struct settings *s);
void delivery_release(struct delivery *d);

/* Has all of the chain up to this head been delivered? */
bool delivery_covers(const struct delivery *d, const struct head *head);

#endif
