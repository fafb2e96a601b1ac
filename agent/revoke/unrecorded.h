/* Judges an item as it lies on the disk, without the engine. */
#ifndef REVOKE_UNRECORDED_H
#define REVOKE_UNRECORDED_H

#include "agent/revoke/check.h"
#include "agent/revoke/resolve.h"
#include "scanner/tree/ignore.h"

/*
 * Gives what `resolve` would say if the folder at a real path were recorded
 * now. If that cannot be told it fails; `out` is then still a refusal if the
 * last recorded version with files was refused. The store must be a reader's.
 */
int unrecorded_resolve(struct store *s, const struct revocations *list,
		       const struct ignore *ignore, const char *path,
		       struct resolution *out);

/* An item as it lies on the disk. */
struct unrecorded_item {
	struct version latest; /* on record at its path, or all zeros */
	struct tree tree;
	bool recorded;	    /* `latest` has these very files */
	struct taint taint; /* unless it is recorded: as if it were now */
	bool partial;	    /* a part of it could not be read */
};

/*
 * Reads the item at a real path, for one revocation. Fails with errno set, and
 * raises no error. Release `out` either way. The store must be a reader's.
 */
int unrecorded_read(struct unrecorded_item *out, struct revoke_check *c,
		    const struct ignore *ignore, enum item_kind kind,
		    const char *path);
void unrecorded_item_release(struct unrecorded_item *item);

#endif
