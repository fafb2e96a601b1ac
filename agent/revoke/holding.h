/* Which files of a refused skill hold the revoked source? */
#ifndef REVOKE_HOLDING_H
#define REVOKE_HOLDING_H

#include "agent/change/quarantine.h"
#include "agent/lineage/source_spec.h"

/* The context is a struct revoke_check. */
quarantine_files_fn holding_files;

/*
 * Is it a single file in the folder of a skill that is revoked whole? It stayed
 * behind with its repository, and became an item when the SKILL.md left.
 */
bool holding_left_behind(struct store *s, const struct source_spec *source,
			 const struct version *v);

#endif
