/* The part of a check that searches a version's lines for the revoked text. */
#ifndef REVOKE_CHECK_TEXT_H
#define REVOKE_CHECK_TEXT_H

#include "agent/revoke/check.h"

/* Sets `unread` if a file is damaged or has been forgotten. */
struct taint_match check_search_version(struct revoke_check *c,
					const struct version *v, bool *unread);

#endif
