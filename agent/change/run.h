/* Runs a plan: the one way in which a command changes a user's skills. */
#ifndef CHANGE_RUN_H
#define CHANGE_RUN_H

#include "agent/change/plan.h"
#include "agent/record/client.h"

struct change_run {
	const struct settings *settings;
	struct client client;
	struct store *store; /* a reader, which each request replaces */
	int journal;	     /* also the lock against other such commands */
	bool unattended;
};

/*
 * Takes the lock, has the disk recorded, and finishes an interrupted operation.
 * Call change_close() either way. Commands use change_open(), which also
 * finishes an interrupted revocation.
 */
int change_begin(struct change_run *run, const struct settings *settings);
int change_close(struct change_run *run);

/*
 * For the watcher's child: as change_begin(), but it waits for no lock and has
 * nothing rescanned. change_apply() then leaves a plan's id at 0, and does
 * nothing, if one of its items has changed.
 */
#define CHANGE_BUSY (-2)
int change_begin_unattended(struct change_run *run,
			    const struct settings *settings);

/* Does some command hold the lock? */
bool change_busy(const struct settings *settings);

/*
 * Has the engine do a job, and reopens run->store to see the result. Takes over
 * `request`. Returns the id in the reply, 0 if the reply has none, or -1.
 */
int64_t change_ask(struct change_run *run, enum request_kind job,
		   json_object *request);

/*
 * Chains the intent, takes the steps, and chains the versions and the outcome.
 * A part that fails gets its `error`, and does not fail the call. A plan with
 * no parts is not recorded.
 */
int change_apply(struct change_run *run, struct plan *plan);

#endif
