/*
 * Checks on parts of the chain, for verdicts that must not rest on a damaged
 * entry. They find accidents, and cost far less than verify_store().
 */
#ifndef STORE_INTACT_H
#define STORE_INTACT_H

#include "agent/store/chain.h"

/* Does the entry still have the hash that it was stored with? */
bool entry_is_intact(const struct entry *e);

/* Has any entry before the head been lost? */
bool chain_has_holes(struct store *s);

/* The version's own entry, its attributions and its replays. */
bool version_is_intact(struct store *s, int64_t skill, int64_t version);

/* The same for all of a skill's versions, with their rows in the index. */
bool skill_is_intact(struct store *s, int64_t skill);

#endif
