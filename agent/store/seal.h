/*
 * A count and a checksum of every table's rows, kept in the table `seal`.
 * SQLite tells us of each row that the writer changes, so a new table needs no
 * code. Only the difference is applied, so an edit from outside is never
 * absorbed.
 */
#ifndef STORE_SEAL_H
#define STORE_SEAL_H

#include "agent/store/store.h"

/* For the writer, before it changes anything. */
void seal_attach(struct store *s);

/* Both store what has changed: before a savepoint, and before a commit. */
void seal_flush(struct store *s);
void seal_finish(struct store *s);

/* Forgets what has changed since, after a rollback. */
void seal_discard(struct store *s);

/* How many entries the writer has appended. */
int64_t seal_entries(struct store *s);

/* False, with the reason, if a table is not as the writer left it. */
bool seal_check(struct store *s, struct buf *reason);

#endif
