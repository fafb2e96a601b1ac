/*
 * The tasks that the writer gives to a worker: how each is asked for, done, and
 * then stored. A worker only reads the store.
 */
#ifndef ATTRIBUTE_TASK_H
#define ATTRIBUTE_TASK_H

#include "agent/attribute/review.h"
#include "agent/attribute/worker.h"
#include "agent/record/recorder.h"

enum task_kind {
	TASK_NONE,
	TASK_RECHECK,	  /* the text of versions, for what was revoked */
	TASK_FINGERPRINT, /* the lines that versions added, oldest first */
	TASK_EXPRESS,	  /* their writers, and origins in what those read */
	TASK_REVIEW,	  /* the same, and a search of the whole store */
};

/* All zeros is no task. A worker may leave the last versions undone. */
struct review_task {
	enum task_kind kind;
	struct review_items versions;
	/* As they were when it was sent: */
	struct digest key;
	int64_t evidence; /* by evidence_serial() */
};

void task_release(struct review_task *t);
void task_encode(struct review_task *t, const struct recorder *r,
		 struct message *m);

/* Stores a worker's reply, less what has been overtaken meanwhile. */
void task_store(const struct review_task *t, struct recorder *r,
		const struct message *reply);

/* Makes its versions wait again, as if it had never been sent. */
void task_withdraw(const struct review_task *t, struct store *s);

/* The main() of a program that is run under WORKER_NAME. */
int task_main(void);

#endif
