/*
 * The engine's side of judging: has a worker keep the finding cache up to date,
 * one round at a time. With nothing to judge there is no worker, and no time to
 * wake at.
 */
#ifndef NOTICE_JUDGER_H
#define NOTICE_JUDGER_H

#include "agent/config/settings.h"
#include "agent/store/store.h"
#include "scanner/os/worker.h"

/* Times are by the steady clock. */
struct judger {
	const struct settings *settings;
	bool watching; /* it judges without being asked */
	int poller;    /* an epoll set, readable when the worker has replied */
	struct worker_process worker;
	bool wanted, running; /* of a round */
	bool overdue;	      /* the running round is no longer waited for */
	bool died;	      /* the worker, in the last round */
	int64_t failures;     /* in a row */
	/* The chain's length and the number of reviews, at the last step. */
	int64_t head, reviews;
	int64_t look_at;    /* for work; or NEVER */
	int64_t began;	    /* the running round */
	int64_t retry_at;   /* no round begins sooner */
	int64_t busy_since; /* or NEVER */
	int64_t idle_until; /* when an idle worker ends */
};

/* Close `j` even if this fails. */
int judger_open(struct judger *j, const struct settings *settings,
		bool watching);
void judger_close(struct judger *j);

/* Ends the worker, and so its reading of the store. */
void judger_halt(struct judger *j);

/* Takes the worker's reply, if that has come. Kills a worker that hangs. */
void judger_collect(struct judger *j);

/* In a transaction: does that, and looks for work if that is due. */
void judger_step(struct judger *j, struct store *s);

/* Has the worker started, so that it is ready when the reviews end. */
void judger_warm(struct judger *j);

/*
 * Is all judged that can be, of the entries up to `seq`? If not, a round is
 * made due. While judging fails or is stuck, there is nothing to wait for.
 */
bool judger_catch_up(struct judger *j, struct store *s, int64_t seq);

/* Has the next step look for work, since a notice has missed it. */
void judger_hurry(struct judger *j);

/*
 * Begins a round if one is due, once the step has been committed. A backlog
 * that is not `awaited` gets a low priority.
 */
void judger_send(struct judger *j, bool awaited);

/* When the next step is due if nothing happens. */
int64_t judger_due(const struct judger *j);

#endif
