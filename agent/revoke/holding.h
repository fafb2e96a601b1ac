/* Which files of a refused skill hold the revoked source? */
#ifndef REVOKE_HOLDING_H
#define REVOKE_HOLDING_H

#include "agent/change/quarantine.h"

/* The context is a struct revoke_check. */
quarantine_files_fn holding_files;

#endif
