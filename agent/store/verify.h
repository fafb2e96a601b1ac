/* Checks the chain, and the rest of the record against it. */
#ifndef STORE_VERIFY_H
#define STORE_VERIFY_H

#include "agent/store/chain.h"

enum chain_state { CHAIN_INTACT, CHAIN_EMPTY, CHAIN_BROKEN, CHAIN_TRUNCATED };

struct verdict {
	enum chain_state state;
	int64_t entries;  /* that are sound, from the first on */
	struct head head; /* the last of those */
	int64_t bad;	  /* the first entry that is not, or 0 */
	int64_t anchor;	  /* the entry that has the given hash, or 0 */
	struct buf reason;
};

/* `anchor`, unless NULL, is an earlier head that must be in the chain. */
void verify_store(struct store *s, const struct digest *anchor,
		  struct verdict *v);

#endif
