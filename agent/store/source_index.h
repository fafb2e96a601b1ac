/*
 * The index from a source's address to the versions whose attributions name
 * it. It only says where to look: a row too many changes no answer, so rows
 * are never removed, and checking it is checking that none is missing.
 */
#ifndef STORE_SOURCE_INDEX_H
#define STORE_SOURCE_INDEX_H

#include "agent/store/attribution.h"

struct version_id {
	int64_t skill, version;
};

struct version_ids {
	struct version_id *v;
	size_t n, cap;
};

/* The caller frees it. */
char *cited_address(const struct cited *c);

void mentions_put(struct store *s, int64_t skill, int64_t version,
		  const struct attribution *a);

enum mention_flag {
	MENTION_BELOW = 1, /* also the addresses that start with this one */
	MENTION_SEEN = 2,  /* also where the writer merely saw it */
};

/* Adds the versions that name an address, with any tags. There may be repeats.
 */
void mentions_of(struct store *s, const char *address, unsigned flags,
		 struct version_ids *out);

/* Does any name this address, or one below it? */
bool mentions_any(struct store *s, const char *address);

/* Does the index have all that an entry of type `attribution` names? */
bool mentions_check(struct store *s, const struct entry *e);

#endif
