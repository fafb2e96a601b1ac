/* The store's tables, and the migrations between its formats. */
#ifndef STORE_SCHEMA_H
#define STORE_SCHEMA_H

#include "agent/store/store.h"

/* The format that this program writes. A blank database has format 0. */
int64_t schema_latest(void);

/* Sets the store's `format` and `exists`. Fails on a foreign or newer file. */
int schema_read_format(struct store *s);

/* Takes the database from one format to a later one, within a transaction. */
void schema_migrate(struct store *s, int64_t from, int64_t to);

/* False, with the reason, unless the tables and indexes are exactly ours. */
bool schema_check(struct store *s, struct buf *reason);
void schema_tables(struct store *s, struct strings *names);

#endif
