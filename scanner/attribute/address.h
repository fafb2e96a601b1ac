/*
 * An address names a source in one way, however its locator was spelled. It is
 * a path from the general to the particular, so that a host or a folder is the
 * start of the addresses within it:
 *
 *	web/example/docs/:/guide/?page=2
 *	file/home/dev/notes.md
 *	skill/12/3
 *	tool/git
 *
 * Addresses are stored; see skilltrail-chain(5).
 */
#ifndef ATTRIBUTE_ADDRESS_H
#define ATTRIBUTE_ADDRESS_H

#include "scanner/base/digest.h"
#include "scanner/session/action.h"

#define ADDRESS_SKILL "skill/"
#define ADDRESS_KEYED "keyed:"

/* Each result belongs to the caller. A keyed locator is its own address. */
char *address_of(enum source_kind kind, const char *locator);

/* Of a recorded skill. Version 0 gives the start of them all. */
char *address_of_skill(int64_t skill, int64_t version);

/* Replaces each step but the first by a keyed hash of the way to it. */
char *address_hide(const struct digest *key, const char *address);

#endif
