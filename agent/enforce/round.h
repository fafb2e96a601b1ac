/*
 * One round of enforcement: takes refused items out of service, if it may.
 *
 * A child of the watcher does this, as an ordinary client. So the engine never
 * waits for it, and a round that is cut short is finished as any operation is.
 */
#ifndef ENFORCE_ROUND_H
#define ENFORCE_ROUND_H

#include "agent/config/settings.h"
#include "scanner/base/json.h"

/* The program runs under this name as that child. */
#define ROUND_WORKER_NAME "skilltrail-keep"

/* Milliseconds between two tries of a lock. */
#define ROUND_LOCK_PAUSE 100

enum round_result {
	ROUND_FAILED,	/* it cannot be taken out as things are */
	ROUND_PAUSED,	/* it stays, for a cause that has no limit of time */
	ROUND_BUSY,	/* a program is at work on it */
	ROUND_SETTLING, /* it has only just been written */
	ROUND_LOCKED,	/* a command is changing skills */
	ROUND_OUTDATED, /* the record or the disk has moved on */
	ROUND_ACTED,	/* an operation on it is in the chain */
};

/* An item that a revocation refuses. */
struct round_item {
	int64_t skill, version, revocation;
	int64_t waited; /* milliseconds, for programs */
	/* The answer: */
	enum round_result result;
	int64_t retry_in; /* milliseconds; only for a result that is a wait */
	char *reason;	  /* for people, or NULL; owned */
};

/* A round with no items only finishes an operation that was cut short. */
json_object *round_request(const struct settings *settings);
void round_request_add(json_object *request, const struct round_item *item);

/* Fills in the answer on an item. Without one, it has failed. */
void round_answer(json_object *reply, struct round_item *item);

/* The main() of a program that is run under ROUND_WORKER_NAME. */
int round_main(void);

#endif
