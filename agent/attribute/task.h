/*
 * A worker's tasks: how each is asked for, done, and then stored.
 *
 * A worker only reads the store, and the engine stores its replies.
 */
#ifndef ATTRIBUTE_TASK_H
#define ATTRIBUTE_TASK_H

#include "agent/attribute/review.h"
#include "agent/record/recorder.h"
#include "scanner/os/worker.h"

/* The program runs under this name as a worker. */
#define WORKER_NAME "skilltrail-work"

enum task_kind {
	TASK_NONE,
	TASK_RECHECK, /* search versions for revoked text */
	/* Fingerprint the added lines, oldest version first. */
	TASK_FINGERPRINT,
	TASK_FILTER,  /* make the filters that latest versions lack */
	TASK_EXPRESS, /* find writers, and origins in what those read */
	TASK_REVIEW,  /* do that, and search the whole store too */
};

/* All zeros is no task. A worker may leave the last versions undone. */
struct review_task {
	enum task_kind kind;
	struct review_items versions;
	/* As they were when the task was sent: */
	struct digest key;
	int64_t evidence; /* by evidence_serial() */
};

void task_release(struct review_task *t);
void task_encode(struct review_task *t, const struct recorder *r,
		 struct message *m);

/* Stores a worker's reply, but no part that has gone out of date meanwhile. */
void task_store(const struct review_task *t, struct recorder *r,
		const struct message *reply);

/* Moves the pass of file_filters_due() beyond the version in entry `seq`. */
void task_filtered(struct store *s, int64_t seq);

/* The main() of a program that is run under WORKER_NAME. */
int task_main(void);

#endif
