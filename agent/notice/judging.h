/* Judges the items that wait in the finding cache. No engine runs this. */
#ifndef NOTICE_JUDGING_H
#define NOTICE_JUDGING_H

#include "agent/notice/scope.h"
#include "scanner/base/clock.h"

/* The program runs under this name as the worker that judges. */
#define JUDGING_WORKER_NAME "skilltrail-look"

/* After this long, the rest of an item is left out. */
#define JUDGING_ITEM_TIME (2 * MINUTE)

/*
 * Asks that worker for one round, which takes a fraction of a second unless one
 * item is large. `died` says that the last worker did so in its round.
 */
json_object *judging_request(const struct settings *settings, bool died);

/* The main() of a program that is run under JUDGING_WORKER_NAME. */
int judging_main(void);

/*
 * For a hook that has no watcher: judges the small items of its scope, for one
 * round. It waits for no other process that is judging.
 */
int judging_hurry(const struct settings *settings, struct load_scope *scope);

/* Judges all that it can, unless another process is at it. */
int judging_finish(const struct settings *settings);

#endif
