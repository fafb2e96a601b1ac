/*
 * The table `screen`, which has a row for each revocation in force. It is a
 * cache: agent/revoke/screen_row.h says what a row holds.
 */
#ifndef STORE_SCREEN_ROWS_H
#define STORE_SCREEN_ROWS_H

#include "agent/store/version.h"
#include "scanner/base/table.h"

/*
 * A random number that changes with the rows. It is 0 from the time that they
 * are cleared until screen_rows_seal().
 */
int64_t screen_rows_stamp(struct store *s);

typedef void screen_row_fn(void *context, int64_t revocation, struct span data);

/* False if a row has been lost. */
bool screen_rows_each(struct store *s, screen_row_fn *fn, void *context);

/* Both return whether they changed anything. */
bool screen_rows_put(struct store *s, int64_t revocation, struct span data);
bool screen_rows_drop(struct store *s, int64_t revocation);

/* Call it after changes, once every revocation in force has its row. */
void screen_rows_seal(struct store *s);
void screen_rows_clear(struct store *s);

/* Adds, as keys, the revocations for which taint_last() would not be clear. */
void revocations_tainting(struct store *s, const struct version *v,
			  struct map *out);

/* The same, of those under which some check could not be made. */
void revocations_unchecked(struct store *s, struct map *out);

/* Are the entries of revocations and of their texts sound, with their blobs? */
bool revocations_are_sound(struct store *s);

/* How many copies the skill's item has. */
int64_t copies_count(struct store *s, int64_t skill);

#endif
