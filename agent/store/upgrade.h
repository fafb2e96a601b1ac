/*
 * Format 1 knew of no copies and no packs. Migrating its tables needs only the
 * database. Working those two out needs the rules and the disk as well, and so
 * is a second step, which is pending until the first survey of the packs.
 */
#ifndef STORE_UPGRADE_H
#define STORE_UPGRADE_H

#include "agent/store/store.h"

bool upgrade_is_pending(struct store *s);

/* Call it in the transaction of each survey. */
void upgrade_note_survey(struct store *s);

/* Why answers that rest on packs or copies may be short, or NULL. */
const char *upgrade_blind_cause(struct store *s);

#endif
