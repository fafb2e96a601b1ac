/*
 * The file that says that nothing is revoked, so that the gate need ask nobody.
 * The hook links this: use only libc.
 *
 * It holds a stamp of the database's files. So it lapses by itself if they are
 * replaced or edited, as when a backup is put back.
 */
#ifndef STORE_GATE_STAMP_H
#define STORE_GATE_STAMP_H

#include <stdbool.h>

#define GATE_STAMP_FILE "nothing-revoked"

struct gate_stamp {
	char s[128];
};

/* What the file must hold now, in the state folder `dir`; or else "". */
struct gate_stamp gate_stamp_make(const char *dir);

/* True if there is no store, or its writer has said that nothing is revoked. */
bool gate_stamp_allows(const char *dir);

#endif
