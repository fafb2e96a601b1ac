/* Replaces files whose content the record holds. */
#ifndef CHANGE_PATCH_H
#define CHANGE_PATCH_H

#include "agent/store/operation.h"

/* The errno for a file that someone has changed since the plan was made. */
#define PATCH_CHANGED ESTALE

/*
 * Is the file `f` at this absolute path? If `f` is NULL, is nothing there?
 * Links are compared by their text, and a masked file without its secrets.
 */
bool patch_file_matches(struct store *s, const char *path,
			const struct tree_file *f);

/* Fails, with errno set, unless each file is as before or as after the step. */
int patch_check(struct store *s, const struct step *step);

/*
 * Applies a patch, or resumes one that was interrupted. Each file is replaced
 * atomically, unless the step is `in_place`, and only while it is as the step
 * expects. With `skip_changed`, a file that someone has changed is left alone
 * and is no failure. Returns -1 with errno set.
 */
int patch_finish(struct store *s, const struct step *step, bool skip_changed);

#endif
