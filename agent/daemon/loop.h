/* The watcher's main loop. */
#ifndef DAEMON_LOOP_H
#define DAEMON_LOOP_H

#include "agent/config/settings.h"
#include "agent/store/checkpoint.h"
#include "agent/store/label.h"

struct loop_output {
	/* Shows the entries after `seq`. Any `checkpoint` covers them. */
	void (*entries)(void *context, struct store *s, int64_t seq,
			const struct checkpoint *checkpoint);
	/* Says that all that was on the disk at the start has been recorded. */
	void (*ready)(struct item_count items);
	void *context;
	bool checkpoints; /* `entries` wants them */
};

/* Gives up the network, and runs until a signal asks it to stop. */
int loop_run(const struct settings *settings, const struct loop_output *output);

#endif
