/* Where the text of a skill lives on. */
#ifndef LINEAGE_HEIRS_H
#define LINEAGE_HEIRS_H

#include "agent/store/store.h"

/* Adds a clause such as "its text is now in ops-all". False if nowhere. */
bool heirs_tell(struct buf *out, struct store *s, int64_t skill);

#endif
