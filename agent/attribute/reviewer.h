/*
 * Works off the versions that await attribution, in other processes, so that
 * the writer neither waits for a search nor dies with one.
 *
 * The main worker does it all, newest first. While it is behind, an express
 * worker finds the writers of small changes, and their origins in what those
 * writers read.
 */
#ifndef ATTRIBUTE_REVIEWER_H
#define ATTRIBUTE_REVIEWER_H

#include "agent/attribute/task.h"
#include "agent/store/coverage.h"

struct lane {
	struct review_worker worker;
	struct review_task task;
	bool sent;
};

/* Times are by the steady clock. */
struct reviewer {
	struct recorder *recorder;
	int poller;	   /* is readable when a worker has something to say */
	bool may_overtake; /* with the express worker */
	struct lane main, express;
	struct map strikes; /* the entries that a worker died on */
	char *fault;	    /* why no work can be done until `retry_at` */
	int64_t retry_at;
	int64_t busy_since; /* or NEVER if there is no work */
	int64_t admitted;   /* when a version last left the queue */
	int64_t due;	    /* of the next step that no reply will cause */
};

/* Close it either way. */
int reviewer_open(struct reviewer *rv, struct recorder *r, bool may_overtake);
void reviewer_close(struct reviewer *rv);

/* Ends the workers that are busy. Call reviewer_cancel() before the next step.
 */
void reviewer_halt(struct reviewer *rv);

/* In a transaction: drops the work in hand, which will be done again. */
void reviewer_cancel(struct reviewer *rv);

/*
 * In a transaction: stores what the workers have found, takes versions from the
 * queue if `admit`, and chooses the next tasks.
 */
void reviewer_step(struct reviewer *rv, bool admit);

/* Once that has been committed, hands the tasks out. */
void reviewer_send(struct reviewer *rv);

/* Has every version up to entry `seq` been screened and attributed? */
bool reviewer_passed(const struct reviewer *rv, int64_t seq);

/*
 * When a query about the entries up to `seq` should stop waiting, or 0 if it
 * need not wait. It gives a small change a moment, and a backlog none.
 */
int64_t reviewer_worth_waiting(const struct reviewer *rv, int64_t seq);

void reviewer_notices(const struct reviewer *rv, struct notices *out);

#endif
