/*
 * The one way in which a command changes a user's skills: open, draw up a plan
 * from the record, and then show it or carry it out.
 */
#ifndef REWIND_REWIND_H
#define REWIND_REWIND_H

#include "agent/rewind/plan.h"
#include "agent/watch/client.h"

struct rewind {
	const struct settings *settings;
	struct client client;
	struct store *store; /* to read; each request replaces it */
	int journal;	     /* and the lock against other such commands */
};

/*
 * Waits for its turn, finishes an operation that was cut short, and has all
 * that is on the disk recorded. Close it either way.
 */
int rewind_open(struct rewind *rw, const struct settings *settings);
int rewind_close(struct rewind *rw);

/* Only finishes what was cut short, unless another command is at work. */
int rewind_recover(const struct settings *settings);

/* As client_ask(), and then rw->store has what the job did. */
json_object *rewind_ask(struct rewind *rw, const struct job *job,
			json_object *request);

/*
 * Chains the intent, takes the steps, and chains the versions and the outcome.
 * A part that fails gets its error, and is no failure of the whole. A plan with
 * no parts is not recorded.
 */
int rewind_run(struct rewind *rw, struct plan *plan);

#endif
