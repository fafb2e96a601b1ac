/*
 * Opening the database, and its transactions.
 *
 * A failure raises an error and then sticks: later statements do nothing, and
 * the commit rolls back. So callers check once, at the end.
 */
#ifndef STORE_STORE_H
#define STORE_STORE_H

#include "scanner/base/buf.h"

#define STORE_FILE "store.db"

struct store;

/*
 * Makes the state folder and takes the writer's lock. Returns a descriptor to
 * close when done, STORE_BUSY if another process has it, or -1.
 */
#define STORE_BUSY (-2)
int store_lock(const char *dir);

/* For the holder of the lock. Creates or migrates the database. */
struct store *store_open_writer(const char *dir);

/*
 * A reader sees one snapshot for as long as it is open. Where there is no
 * database, it sees an empty one. An older format is migrated: in place if the
 * lock is free and the store can be written, and otherwise in memory.
 */
struct store *store_open_reader(const char *dir);
struct store *store_open_empty(const char *dir);
bool store_exists(const struct store *s);
bool store_is_writer(const struct store *s);
const char *store_dir(const struct store *s);
void store_close(struct store *s);

/* Is the store in this folder the user's own, and writable? */
bool store_may_change(const char *dir);

/* Does this reader answer from a copy, as the file has an older format? */
bool store_outdated(const struct store *s);

/* Has the database file been deleted or moved since it was opened? */
bool store_removed(const struct store *s);

void store_begin(struct store *s);
int store_commit(struct store *s);
bool store_failed(const struct store *s);

/* The message of the store's failure. Borrowed until the next statement. */
const char *store_failure(const struct store *s);

/* Syncs the log, so that all that can be read outlasts a loss of power. */
int store_flush(struct store *s);

/* Makes the transaction fail, for a cause that the caller has raised. */
void store_fail(struct store *s);

/* Within a transaction: what follows the savepoint is kept or rolled back. */
void store_savepoint(struct store *s);
void store_savepoint_end(struct store *s, bool keep);

/*
 * Between transactions: writes the database anew and empties its log, so that
 * nothing deleted is left in either. It needs room for two more copies.
 */
int store_compact(struct store *s);

/* The bytes in the database and its log. */
int64_t store_size(const struct store *s);

/* Named numbers about the store itself. An unset name reads as 0. */
int64_t store_get(struct store *s, const char *name);
void store_set(struct store *s, const char *name, int64_t value);

#define META_LAST_SCAN "looked" /* when the record last matched the disk */
#define META_EXPIRED "expired"	/* when old evidence was last dropped */
#define META_TRIMMED "trimmed"	/* older evidence was dropped to make room */
#define META_CREATED "born"	/* when recording began */
#define META_UNREAD "unread"	/* percentage of older history still to read */
#define META_WATCHED "watched"	/* when a watcher last started */
#define META_FILES_WALKED "files"	 /* single files have been looked for */
#define META_UPGRADED "upgraded"	 /* when the store left format 1 */
#define META_FINGERPRINT_BYTES "printed" /* of sessions' fingerprints */

#endif
