/*
 * Shell commands for the user that cure what `reach` finds. The caller frees
 * each. NULL means that there is no safe command.
 */
#ifndef REACH_FIX_H
#define REACH_FIX_H

#include "scanner/reach/load_status.h"

/* A command that makes the skill load by `name`. */
char *fix_command(const struct load_status *skill,
		  const struct harness_config *h, const char *name);

/* A command that shows how two skills differ. */
char *compare_command(const struct load_status *a, const struct load_status *b);

#endif
