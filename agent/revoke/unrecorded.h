/* Resolves a skill as it lies on the disk, without the engine. */
#ifndef REVOKE_UNRECORDED_H
#define REVOKE_UNRECORDED_H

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

#endif
