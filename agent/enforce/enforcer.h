/*
 * The engine's side of enforcement: notices the items that a revocation has
 * come to refuse, and has a child deal with them, one round at a time.
 *
 * With nothing refused there is no child, and no time to wake at.
 */
#ifndef ENFORCE_ENFORCER_H
#define ENFORCE_ENFORCER_H

#include "agent/enforce/round.h"
#include "agent/store/store.h"
#include "scanner/os/worker.h"

/* A tainted item that is in service. Times are by the steady clock. */
struct tainted_item {
	struct round_item item; /* `revocation` is 0 unless it is refused */
	bool stale;		/* it has to be resolved anew */
	bool asked;		/* it is in the current round */
	int64_t expires;	/* its waiver, by the wall clock; or 0 */
	int64_t since;		/* when it came to be refused */
	int64_t waits_from;	/* when programs began to hold it up */
	int64_t looked;		/* when the last round on it began */
	int64_t due;		/* of the next round */
	int64_t failures;	/* in a row */
};

/* All zeros is an enforcer that does nothing. */
struct enforcer {
	const struct settings *settings;
	int poller; /* an epoll set, readable when the child has replied */
	struct worker_process worker;
	VEC(struct tainted_item) items;
	int64_t seen;  /* the last entry that was looked at, or 0 */
	bool recover;  /* an operation of the watcher's may be unfinished */
	bool behind;   /* something has happened since the last step */
	bool running;  /* a round is under way */
	bool stopping; /* no other is to begin */
	int64_t began, deadline; /* of the last round, by the steady clock */
	json_object *published;	 /* see wait_reason.h */
	int wait_reasons_lock;
};

/* Close `en` even if this fails. */
int enforcer_open(struct enforcer *en, const struct settings *settings);
void enforcer_close(struct enforcer *en);

/* Has all items resolved anew, as after a transaction that failed. */
void enforcer_reset(struct enforcer *en);

/* Takes the child's answer, if that has come. */
void enforcer_collect(struct enforcer *en);

/* In a transaction: does that, and reads the new entries. */
void enforcer_step(struct enforcer *en, struct store *s);

/* Begins a round if one is due, once the step has been committed. */
void enforcer_send(struct enforcer *en, struct store *s);

/* When the next step is due if nothing happens, by the steady clock. */
int64_t enforcer_due(const struct enforcer *en);

/*
 * Has each item that was refused at `time` been taken out, or found since then
 * to be held? Those that have not are made due.
 */
bool enforcer_catch_up(struct enforcer *en, int64_t time);

#endif
