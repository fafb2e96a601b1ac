/*
 * Gives the versions that await attribution to worker processes.
 *
 * So the engine neither waits for a search nor dies with one. The main worker
 * does everything, newest first. While it is behind, an express worker finds
 * the writers of small changes, and their origins in what those writers read.
 * That one also searches large versions for revoked text.
 */
#ifndef ATTRIBUTE_REVIEWER_H
#define ATTRIBUTE_REVIEWER_H

#include "agent/attribute/task.h"

/* A worker and its current task. */
struct lane {
	struct worker_process worker;
	struct review_task task;
	bool sent;
};

/* Times are by the steady clock. */
struct reviewer {
	struct recorder *recorder;
	int poller; /* an epoll set, readable when a worker has replied */
	bool may_overtake; /* the express worker may be used */
	struct lane main, express;
	/* By entry: how often a worker died on that version. */
	struct map deaths;
	char *fault; /* why no work can be done until `retry_at` */
	int64_t retry_at;
	int64_t busy_since;    /* or NEVER while there is no work */
	int64_t last_admitted; /* when a version last left the queue */
	int64_t due;	       /* of the next step that no reply will cause */
};

/* Close `rv` even if this fails. */
int reviewer_open(struct reviewer *rv, struct recorder *r, bool may_overtake);
void reviewer_close(struct reviewer *rv);

/* Ends the busy workers. Call reviewer_cancel() before the next step. */
void reviewer_halt(struct reviewer *rv);

/* In a transaction: drops the current tasks, which will be done again. */
void reviewer_cancel(struct reviewer *rv);

/*
 * In a transaction: stores what the workers have found, takes versions from the
 * queue if `admit`, and chooses the next tasks.
 */
void reviewer_step(struct reviewer *rv, bool admit);

/* Sends the chosen tasks, once the step's transaction has been committed. */
void reviewer_send(struct reviewer *rv);

/* Has every version up to entry `seq` been rechecked and attributed? */
bool reviewer_passed(const struct reviewer *rv, int64_t seq);

/*
 * The time until which a query about the entries up to `seq` should wait, or 0
 * for not at all. A small change is given a moment, and a backlog none.
 */
int64_t reviewer_worth_waiting(const struct reviewer *rv, int64_t seq);

#endif
