/* Keeps the file of unrevoked_stamp.h true. */
#ifndef STORE_UNREVOKED_H
#define STORE_UNREVOKED_H

#include "agent/store/store.h"
#include "agent/store/unrevoked_stamp.h"

/* What the writer knows. All zeros is nothing. */
struct unrevoked {
	bool known;
	int64_t pass;  /* the latest entry that began a revocation's pass */
	bool in_force; /* some revocation is, and the file is gone for good */
};

/* It is quick however many there are. */
bool any_revocation_in_force(struct store *s);

/*
 * Before a writer's commit: if a revocation is in force, removes the file, so
 * that no crash can leave the two together. If it cannot, the transaction
 * fails.
 */
void unrevoked_withdraw(struct store *s);

/* After a commit, and after closing. Failure only makes the gate slower. */
void unrevoked_renew(struct store *s);

#endif
