/*
 * Remembers which process changed which path.
 *
 * The marks last from the event until the skill has settled and its version can
 * name the processes.
 */
#ifndef RECORD_PROCESS_WRITES_H
#define RECORD_PROCESS_WRITES_H

#include "agent/store/version.h"
#include "scanner/base/table.h"
#include "scanner/harness/profile.h"

/* A mark is one event: a process did something to a path. */
struct process_writes {
	const struct profiles *harnesses;
	uint64_t serial;    /* of the latest mark; it never goes back */
	uint64_t forgotten; /* the serial of the last mark that was forgotten */
	int64_t began; /* the time of the oldest mark, by the steady clock */
	struct table marks; /* of struct marks, by real path */
	VEC(struct seen_process) processes;
	struct map by_pid; /* the newest such process's index, counted from 1 */
};

void process_writes_init(struct process_writes *w,
			 const struct profiles *harnesses);

/* Adds a mark. `pidfd` is borrowed, and is -1 if the process has gone. */
void process_writes_note(struct process_writes *w, const char *path,
			 enum fs_action fs_action, int64_t pid, int pidfd);

/*
 * Fills in v->processes with the processes that had a part in the difference
 * between two trees, by the marks with a serial above `after`. `previous` may
 * be all zeros.
 */
void process_writes_credit(const struct process_writes *w, uint64_t after,
			   struct version *v, const struct version *previous,
			   const struct tree *before, const struct tree *now);

/* Forgets every mark and frees the memory. `w` can be used again. */
void process_writes_forget(struct process_writes *w);

#endif
