/* Checks the chain, and the rest of the store against it. */
#ifndef STORE_VERIFY_H
#define STORE_VERIFY_H

#include "agent/store/trusted.h"

enum chain_state { CHAIN_INTACT, CHAIN_EMPTY, CHAIN_BROKEN, CHAIN_TRUNCATED };

struct verdict {
	enum chain_state state;
	int64_t entries;   /* that are sound, from the first on */
	struct head head;  /* the last of those */
	int64_t bad;	   /* the first entry that is not, or 0 */
	int64_t forgotten; /* blobs that were erased on the record */
	int64_t keys_lost; /* keys that the one before did not sign */
	struct buf reason; /* a sentence for people, in any state */
};

/* `r` may be NULL. The caller releases the reason. */
void verify_store(struct store *s, struct trusted *r, struct verdict *v);

const char *verdict_state_name(const struct verdict *v);

/* Adds the fields of `verify --json`. */
void verdict_describe(json_object *o, const struct verdict *v,
		      const struct trusted *r);

#endif
