/* What the chain's entries are about, without the cost of reading them. */
#ifndef STORE_SUBJECT_H
#define STORE_SUBJECT_H

#include "agent/store/chain.h"
#include "scanner/base/table.h"

/* The entry has only its seq, type, skill and version. Oldest first. */
void subjects_after(struct store *s, int64_t seq, entry_fn *fn, void *context);

/* The hash of an entry, or all zeros if there is none. */
struct digest subject_hash(struct store *s, int64_t seq);

/* Sets to 1 each skill with a version that is queued or under review. */
void subjects_in_review(struct store *s, struct map *skills);

#endif
