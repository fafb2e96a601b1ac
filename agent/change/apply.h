/* Takes the steps of an operation whose intent is in the chain. */
#ifndef CHANGE_APPLY_H
#define CHANGE_APPLY_H

#include "agent/store/operation.h"

/*
 * Finishes each part, or rolls it back and sets its error. How far it has come
 * is noted in the file `journal`, from which a later call takes it up. Fails,
 * with a message, only if that file cannot be written.
 */
int operation_apply(struct store *s, int journal, struct operation *op);

/* The step that takes this one back. It borrows from it. */
struct step step_inverse(const struct step *step);

/* NULL if the step can begin, or else why not. */
char *step_obstacle(const struct step *step);

#endif
