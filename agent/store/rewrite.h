/*
 * Replacing text in entries and in working state, for `forget`.
 *
 * A rewritten entry keeps its hash (see entry_hash.h), so a later tombstone
 * says what the entry now holds.
 */
#ifndef STORE_REWRITE_H
#define STORE_REWRITE_H

#include "agent/store/chain.h"

/* Decides what takes the place of each text. */
struct rewriter {
	/* Adds the new text to `out` and returns true, or else adds nothing. */
	bool (*fn)(const struct rewriter *r, struct span text, struct buf *out);
	void *context;
	/* Where the text is: a table, and a column or a member of JSON. */
	const char *table;
	struct span field;
};

struct seqs {
	int64_t *v;
	size_t n, cap;
};

/* Would the rewriter change the entry? Its format makes no difference. */
bool rewrite_affects(struct rewriter *r, const struct entry *e);

/* Adds the tables of working state that the rewriter would change. */
void rewrite_find_tables(struct store *s, struct rewriter *r,
			 struct strings *out);

/*
 * Rewrites these entries, which are sound and of format 2, and all working
 * state. Returns the seq of the tombstone.
 */
int64_t rewrite_store(struct store *s, struct rewriter *r,
		      const struct seqs *entries);

/* Is the entry as the latest tombstone that names it says, or untouched? */
bool rewrite_is_on_record(struct store *s, const struct entry *e);

/* Does the tombstone name only entries that come before it? */
bool rewrite_check_tombstone(const struct entry *e);

/* Adds the rows that the source index lacks. */
void source_index_refill(struct store *s);

#endif
