/*
 * A count and a checksum of every table's rows, kept in the table `seal`.
 *
 * SQLite reports each row that the writer changes, so a new table needs no code
 * here. Only the difference is applied to a checksum, so an edit from outside
 * is never absorbed.
 */
#ifndef STORE_CHECKSUM_H
#define STORE_CHECKSUM_H

#include "agent/store/store.h"

/* Starts to follow changes. Call it before making any. */
void checksum_attach(struct store *s);

/* Both store the pending changes: before a savepoint, and before a commit. */
void checksum_flush(struct store *s);
void checksum_finish(struct store *s);

/* Drops the pending changes, after a rollback. */
void checksum_discard(struct store *s);

/* How many entries the writer has appended. */
int64_t checksum_entries(struct store *s);

/* False, with the reason, if a table is not as the writer left it. */
bool checksum_check(struct store *s, struct buf *reason);

#endif
