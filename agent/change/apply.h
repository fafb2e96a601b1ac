/* Takes the steps of an operation whose intent is in the chain. */
#ifndef CHANGE_APPLY_H
#define CHANGE_APPLY_H

#include "agent/store/operation.h"

/*
 * Finishes each part, or rolls the part back and sets its error. Progress is
 * saved in the file `journal`, so that a later call can resume after a crash.
 * Fails only if the journal cannot be written.
 */
int operation_apply(struct store *s, int journal, struct operation *op);

/* The step that undoes `step`. The result borrows from `step`. */
struct step step_inverse(const struct step *step);

/* NULL if the step can begin, or else the reason, which the caller frees. */
char *step_obstacle(struct store *s, const struct step *step);

#endif
