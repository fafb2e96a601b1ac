/*
 * The database. A failure raises an error and then sticks: later
 * statements do nothing, and the commit rolls back. So callers check once.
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
 * Sees one moment throughout. Where there is no database, an empty one. An
 * older format is migrated: in place if the lock is free and the store can be
 * written, and otherwise in a copy that is held in memory.
 */
struct store *store_open_reader(const char *dir);
struct store *store_open_empty(const char *dir);
bool store_exists(const struct store *s);
bool store_is_writer(const struct store *s);
const char *store_dir(const struct store *s);
void store_close(struct store *s);

/* Does this reader answer from a copy, as the file has an older format? */
bool store_outdated(const struct store *s);

/* Has the open database lost its name, so that nobody else can see it? */
bool store_removed(const struct store *s);

void store_begin(struct store *s);
int store_commit(struct store *s);
bool store_failed(const struct store *s);

/* Why it has failed. Borrowed until the next statement. */
const char *store_failure(const struct store *s);

/* Makes sure that all that can be read would outlast a loss of power. */
int store_flush(struct store *s);

/* Makes the transaction fail, for a cause that the caller has raised. */
void store_fail(struct store *s);

/* Within a transaction: what follows the mark is kept or taken back. */
void store_mark(struct store *s);
void store_unmark(struct store *s, bool keep);

/* Small facts about the store itself. One that was never set is 0. */
int64_t store_get(struct store *s, const char *name);
void store_set(struct store *s, const char *name, int64_t value);

#define META_LOOKED "looked"   /* when the disk was last known to be recorded */
#define META_EXPIRED "expired" /* when old evidence was last dropped */
#define META_TRIMMED "trimmed" /* what is older went for lack of room */
#define META_FINGERPRINT_BYTES "printed" /* bytes of fingerprints */
#define META_BORN "born"		 /* what is older is history */
#define META_UNREAD "unread"   /* the percentage of it that is still to read */
#define META_WATCHED "watched" /* when a watcher last started */

#endif
