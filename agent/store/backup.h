/* Copies of the store, in a folder that can take the state folder's place. */
#ifndef STORE_BACKUP_H
#define STORE_BACKUP_H

#include "agent/store/store.h"

/* Makes the folder, or accepts an empty one. */
int backup_prepare(const char *dir);

/* Copies the reader's snapshot, and the keys. */
int backup_copy(struct store *s, const char *dir);

/*
 * Makes a new store of every row that can be read from the store in `from`, and
 * appends a gap that says so. Adds the tables that lost rows to `torn`.
 */
int backup_salvage(const char *from, const char *dir, struct strings *torn);

/* Notes that the store is about to be copied to `dir`, for `forget` to tell. */
void backup_note(struct store *s, const char *dir);

/* Adds the folders of the copies that were made after entry `seq` was. */
void backups_since(struct store *s, int64_t seq, struct strings *dirs);

#endif
