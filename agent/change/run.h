/*
 * The one way in which a command changes a user's skills: open, draw up a plan
 * from the record, and then show it or carry it out.
 */
#ifndef CHANGE_RUN_H
#define CHANGE_RUN_H

#include "agent/change/plan.h"
#include "agent/record/client.h"

struct change_run {
	const struct settings *settings;
	struct client client;
	struct store *store; /* to read; each request replaces it */
	int journal;	     /* and the lock against other such commands */
};

/*
 * Waits for its turn, finishes an operation that was cut short, and has all
 * that is on the disk recorded. Close it either way. Commands call
 * change_open(), which also finishes a revocation.
 */
int change_begin(struct change_run *rw, const struct settings *settings);
int change_close(struct change_run *rw);

/* Is a command between those two calls? */
bool change_busy(const struct settings *settings);

/* As client_ask(), and then rw->store has what the job did. */
json_object *change_ask(struct change_run *rw, enum request_kind job,
			json_object *request);

/*
 * Chains the intent, takes the steps, and chains the versions and the outcome.
 * A part that fails gets its error, and is no failure of the whole. A plan with
 * no parts is not recorded.
 */
int change_apply(struct change_run *rw, struct plan *plan);

#endif
