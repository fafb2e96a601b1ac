/* Which files of a refused skill hold the revoked source? */
#ifndef REVOKE_REVOKED_FILES_H
#define REVOKE_REVOKED_FILES_H

#include "agent/change/quarantine.h"

/* The context is a struct revoke_check. */
quarantine_files_fn revoked_files;

/*
 * Of each skill whose repository stays, notes what becomes of the repository's
 * own instruction files. They are no items until SKILL.md has left.
 */
void revoked_files_note_instructions(struct plan *p,
				     const struct settings *settings);

#endif
