/*
 * The file that says that nothing is revoked, so that the gate need ask nobody.
 * The hook links this: use only libc.
 *
 * It holds a stamp of the database's files. So it lapses by itself if they are
 * replaced or edited, as when a backup is put back.
 */
#ifndef STORE_UNREVOKED_STAMP_H
#define STORE_UNREVOKED_STAMP_H

#include <stdbool.h>

#define UNREVOKED_FILE "unrevoked"

struct unrevoked_stamp {
	char s[128];
};

/* What the file must hold now, in the state folder `dir`; or else "". */
struct unrevoked_stamp unrevoked_stamp(const char *dir);

/* True only if there is no store, or its writer has said so. */
bool nothing_is_revoked(const char *dir);

#endif
