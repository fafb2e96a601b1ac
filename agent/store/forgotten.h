/*
 * The locators that `forget` has erased, so that none is stored again.
 *
 * Each is known by a hash under a salt of its own, which outlasts the
 * fingerprint key and is no part of an export.
 */
#ifndef STORE_FORGOTTEN_H
#define STORE_FORGOTTEN_H

#include "agent/store/store.h"
#include "scanner/source/address.h"

/* In the name of a pack whose source was forgotten, this stands for OWNER. */
#define FORGOTTEN_OWNER "forgotten"

/*
 * Takes an address from address_folded(). With `below`, it also stands for the
 * addresses under it. `tombstone` is the entry that erased it, or 0.
 */
void forgotten_add(struct store *s, const char *address, bool below,
		   int64_t tombstone);

/* The latest tombstone that erased this address, or 0. */
int64_t forgotten_tombstone(struct store *s, const char *address);

/*
 * If the locator has been forgotten, frees it, puts what stands for it in its
 * place, and returns true. Call it on each URL or path that is to be stored.
 */
bool forgotten_mask(struct store *s, const struct digest *key,
		    enum source_kind kind, char **locator);

/* The same for a repository's URL or path, which goes by pack_address(). */
bool forgotten_mask_repository(struct store *s, char **source);

#endif
