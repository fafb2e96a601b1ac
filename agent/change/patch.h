/*
 * Replaces files whose content the record holds. Each is replaced in one step,
 * and only while it is what the patch expects. Failure is -1 with errno set.
 */
#ifndef CHANGE_PATCH_H
#define CHANGE_PATCH_H

#include "agent/store/operation.h"

/* Stands for a file that is not as expected, since someone has changed it. */
#define PATCH_CHANGED ESTALE

/*
 * Is this file at the absolute path, or nothing if it is NULL? Of a link, only
 * the text counts.
 */
bool patch_finds(const char *path, const struct tree_file *f);

/* Fails unless each file is as the step finds it or as it leaves it. */
int patch_check(const struct step *step);

/*
 * Takes up a patch wherever it was cut short. With `skip_changed`, a file that
 * someone has changed is left to them, and is no failure.
 */
int patch_finish(struct store *s, const struct step *step, bool skip_changed);

#endif
