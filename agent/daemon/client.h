/* Gets work done by the one writer: the watcher, or else this process. */
#ifndef DAEMON_CLIENT_H
#define DAEMON_CLIENT_H

#include "agent/daemon/feeder.h"
#include "agent/daemon/job.h"

/* Set the first and zero the rest. It takes the lock only when it has work. */
struct client {
	const struct settings *settings;
	bool confined; /* may be set too: see struct feed_input */
	struct engine *engine;
	int lock;
};

int client_sync(struct client *c);
int client_feed(struct client *c, struct span lines, struct feed_fault *fault);

/*
 * Has a job done, and takes over `request`. Returns the job's reply,
 * or NULL after saying why there is none. Call client_rest() after the last.
 */
json_object *client_ask(struct client *c, const struct job *job,
			json_object *request);

/* Finishes what it began, and lets go of the lock. It can be used again. */
int client_rest(struct client *c);

struct watcher {
	bool running;
	bool answered; /* so that the record has every earlier write */
	char backend[16], backend_note[128];
	int64_t pid, since;
};

/* Waits for the watcher, if there is one, to catch up; but not for ever. */
struct watcher client_wait(const struct settings *settings);

#endif
