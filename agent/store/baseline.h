/*
 * Baselines. After an upgrade, or with a new key, files that have not changed
 * are described by another tree than their version has. That tree is kept
 * outside the chain, and the next change is measured from it. It holds no blob.
 */
#ifndef STORE_BASELINE_H
#define STORE_BASELINE_H

#include "agent/store/store.h"
#include "scanner/tree/tree.h"

/* When the store was upgraded from format 1, or 0. */
#define META_UPGRADED "upgraded"

/* `recorded` is the hash of the tree that a version of the skill has. */
void baseline_put(struct store *s, int64_t skill, const struct digest *recorded,
		  const struct tree *tree);

/*
 * Reads the baseline, or the recorded tree itself if it has none. Returns the
 * length that the chain had when the baseline was taken, or 0.
 */
int64_t baseline_get(struct store *s, int64_t skill,
		     const struct digest *recorded, struct tree *out);

#endif
