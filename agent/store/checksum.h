/*
 * A count and a checksum of every table's rows, kept in the table `checksum`.
 * SQLite tells us of each row that the writer changes, so a new table needs no
 * code. Only the difference is applied, so an edit from outside is never
 * absorbed.
 */
#ifndef STORE_CHECKSUM_H
#define STORE_CHECKSUM_H

#include "agent/store/store.h"

/* For the writer, before it changes anything. */
void checksum_attach(struct store *s);

/* Both store what has changed: before a savepoint, and before a commit. */
void checksum_flush(struct store *s);
void checksum_finish(struct store *s);

/* Forgets what has changed since, after a rollback. */
void checksum_discard(struct store *s);

/* How many entries the writer has appended. */
int64_t checksum_entries(struct store *s);

/* False, with the reason, if a table is not as the writer left it. */
bool checksum_check(struct store *s, struct buf *reason);

#endif
