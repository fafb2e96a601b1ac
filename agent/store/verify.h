/* Checks the chain, and the rest of the store against it. */
#ifndef STORE_VERIFY_H
#define STORE_VERIFY_H

#include "agent/store/attribution.h"
#include "agent/store/checkpoint.h"

/* What was kept elsewhere, and can show that the record has been replaced. */
struct trusted {
	const struct digest *head; /* an earlier head, or NULL */
	struct checkpoints checkpoints;
	struct public_keys keys;
	/* Check only from the earliest checkpoint on. `head` must be NULL. */
	bool since;
};

enum chain_state { CHAIN_INTACT, CHAIN_EMPTY, CHAIN_BROKEN, CHAIN_TRUNCATED };

struct chain_verdict {
	enum chain_state state;
	int64_t entries;  /* the last that is sound, with all before it */
	int64_t since;	  /* if not all was checked, the first entry that was */
	struct digest id; /* the chain's, if any entry is sound */
	struct head head; /* the last sound entry */
	int64_t bad;	  /* the first entry that is not sound, or 0 */
	int64_t forgotten; /* blobs that `forget` erased */
	int64_t rewritten; /* entries from which it erased a locator */
	int64_t keys_lost; /* signing keys that the previous did not endorse */
	int64_t head_at;   /* the entry with the trusted head, or 0 */
	int64_t signed_to; /* the length in the last good checkpoint */
	size_t good, untrusted; /* checkpoints that agree with the chain */
	bool content_lost;	/* the fault is in a blob that `bad` holds */
	struct buf reason;	/* a sentence for people, in any state */
};

/* `trusted` may be NULL. The caller releases the reason. */
void verify_store(struct store *s, const struct trusted *trusted,
		  struct chain_verdict *v);

/*
 * The two halves of verify_store(): the chain with the content that it holds,
 * and whether the rest of the database agrees with the chain.
 */
void verify_record(struct store *s, const struct trusted *trusted,
		   struct chain_verdict *v);
bool verify_tables(struct store *s);

/* Adds each version from entry `seq` on that cannot be read whole. */
void versions_hurt(struct store *s, int64_t seq, struct version_ids *out);

const char *chain_verdict_name(const struct chain_verdict *v);

/* Sets the fields of `verify --json`. */
void chain_verdict_describe(json_object *o, const struct chain_verdict *v);

/*
 * Cheap checks for accidental damage, for a verdict that must not rest on a
 * damaged entry. They cover the version, attribution and replay entries of one
 * version or of a whole skill; for a skill, also its rows in the source index.
 */
bool version_is_intact(struct store *s, int64_t skill, int64_t version);
bool skill_is_intact(struct store *s, int64_t skill);

#endif
