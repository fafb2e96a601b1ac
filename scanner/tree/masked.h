/*
 * The stored form of a file with secrets: its lines, one for one, with REDACTED
 * in some of them, and then a line with a keyed hash. The secrets stay on the
 * disk, so a change to the other lines can still be made and undone.
 */
#ifndef TREE_MASKED_H
#define TREE_MASKED_H

#include "scanner/base/buf.h"
#include "scanner/base/digest.h"

/* Ends the masked lines in `masked` with the line for this hash. */
void masked_finish(struct buf *masked, const struct digest *hash);

/* Was it finished with this hash? */
bool masked_has_hash(struct span stored, const struct digest *hash);

/* The masked lines of a stored form. */
struct span masked_lines(struct span stored);

/* Appends the lines of `text` in whose place `masked` has a secret. */
void masked_secrets(struct buf *out, struct span masked, struct span text);

/* Is `stored` the form of `text`, with whatever secrets? */
bool masked_fits(struct span stored, struct span text);

/*
 * Appends the lines of `wanted` with the hash of `old`. False, and appends
 * nothing, unless the two stored forms have the same lines with secrets.
 */
bool masked_adapt(struct buf *out, struct span wanted, struct span old);

/*
 * Appends the text for `wanted`. Its secrets are in `text`, which fits `old`.
 */
void masked_fill(struct buf *out, struct span wanted, struct span old,
		 struct span text);

#endif
