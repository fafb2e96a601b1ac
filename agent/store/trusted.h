/* What was kept elsewhere, and can show that a record has been replaced. */
#ifndef STORE_TRUSTED_H
#define STORE_TRUSTED_H

#include "agent/store/checkpoint.h"
#include "scanner/base/table.h"

/* Set what there is of the first three, and zero the rest. */
struct trusted {
	const struct digest *head;
	struct checkpoints checkpoints;
	struct public_keys keys; /* the trusted ones; rotations add to them */

	int64_t head_at;	/* the entry that has `head`, or 0 */
	int64_t signed_to;	/* the length in the last good checkpoint */
	size_t good, untrusted; /* checkpoints that agree with the chain */
	size_t next;		/* the first checkpoint not yet reached */
	struct map retired; /* from a key's place, plus 1, to the entry's seq */
};

struct verdict;

/* Takes each sound entry in turn. `change` is NULL unless it is a new key. */
void trusted_meet(struct trusted *r, const struct entry *e,
		  const struct signer_change *change);

/* After the last. False, with the verdict filled in, if they disagree. */
bool trusted_judge(struct trusted *r, struct verdict *v);
void trusted_release(struct trusted *r);

#endif
