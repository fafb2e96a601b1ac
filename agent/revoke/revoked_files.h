/* Which files of a refused skill hold the revoked source? */
#ifndef REVOKE_REVOKED_FILES_H
#define REVOKE_REVOKED_FILES_H

#include "agent/change/quarantine.h"

/* The context is a struct revoke_check. */
quarantine_files_fn revoked_files;

#endif
