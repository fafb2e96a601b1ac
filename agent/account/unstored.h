/* The holders among the files whose text the record does not have. */
#ifndef ACCOUNT_UNSTORED_H
#define ACCOUNT_UNSTORED_H

#include "agent/account/account.h"

/*
 * Searches the disk: plugins' hooks and scripts, and the items of which only a
 * hash is kept. Adds to a->remaining, and says what a->exposed then lacks.
 */
void unstored_find(struct account *a, const struct account_basis *basis);

#endif
