/*
 * Keeps the writer from dying of the same work at each start. If it dies
 * between crash_begin() and crash_end(), it leaves a note, and the next writer
 * sets that work aside.
 *
 * The kernel gives no warning when it kills for lack of memory, so the note is
 * also left for as long as the work has made the process grow by a lot. Any
 * other SIGKILL leaves none.
 */
#ifndef RECORD_CRASH_H
#define RECORD_CRASH_H

#include "agent/store/set_aside.h"

/* In a transaction, before any work: takes in the last writer's note. */
void crash_recover(struct store *s);

/*
 * `work` is WORK_SKILL or WORK_TRANSCRIPT. Returns false if it has been set
 * aside for this path, and is not to be done.
 */
bool crash_begin(struct store *s, const char *work, const char *path);

/* Leaves errno alone. */
void crash_end(void);

#endif
