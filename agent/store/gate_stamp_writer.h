/* The store's writer makes and removes the file of gate_stamp.h. */
#ifndef STORE_GATE_STAMP_WRITER_H
#define STORE_GATE_STAMP_WRITER_H

#include "agent/store/gate_stamp.h"
#include "agent/store/store.h"

/* What the writer knows. All zeros is nothing. */
struct gate_stamp_writer {
	bool known;
	int64_t pass;  /* the latest entry that began a revocation's pass */
	bool in_force; /* some revocation is, and the removal is on the disk */
};

/*
 * Before a writer's commit: if a revocation is in force, removes the file, so
 * that no crash can leave the two together. If it cannot, the transaction
 * fails.
 */
void gate_stamp_withdraw(struct store *s);

/* After a commit, and after closing. Failure only makes the gate slower. */
void gate_stamp_renew(struct store *s);

#endif
