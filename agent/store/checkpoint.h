/* Signed statements of the chain's length and head. */
#ifndef STORE_CHECKPOINT_H
#define STORE_CHECKPOINT_H

#include "agent/store/signer.h"

struct checkpoint {
	struct head head;
	int64_t time;
	struct note_text signature;
	size_t line; /* of the text that it was found in */
};

struct checkpoints {
	struct checkpoint *v;
	size_t n, cap;
};

/* Signs the head of a chain that is not empty. A writer must have committed. */
int checkpoint_make(struct store *s, struct checkpoint *c);

/* Append it as a signed note, or on one line for a log, with a newline. */
void checkpoint_note(struct buf *out, const struct checkpoint *c);
void checkpoint_line(struct buf *out, const struct checkpoint *c);

enum signature_status checkpoint_check(const struct checkpoint *c,
				       const struct public_key *key);

/*
 * Adds every checkpoint in the text, in either form and amid anything else, and
 * sorts the list by `head.seq`. A damaged checkpoint is logged, under `name`.
 */
void checkpoints_find(struct checkpoints *list, struct span text,
		      const char *name);

#endif
