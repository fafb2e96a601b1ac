/*
 * Keeps the engine from dying of the same work at each start.
 *
 * A process that dies between crash_begin() and crash_end() leaves a note, and
 * the next engine sets that work aside. The kernel gives no warning when it
 * kills for lack of memory, so the note is also written as soon as the work has
 * made the process grow by a lot. Any other SIGKILL leaves no note.
 */
#ifndef RECORD_CRASH_H
#define RECORD_CRASH_H

#include "agent/store/set_aside.h"

/* Acts on the last engine's note. Call it in a transaction, before any work. */
void crash_recover(struct store *s);

/*
 * `work` is WORK_SKILL or WORK_TRANSCRIPT. Returns false if the work has been
 * set aside for this path, and is not to be done.
 */
bool crash_begin(struct store *s, const char *work, const char *path);

/* Leaves errno alone. */
void crash_end(void);

#endif
