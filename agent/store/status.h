/* What the record covers, and what it missed. */
#ifndef STORE_STATUS_H
#define STORE_STATUS_H

#include "agent/store/store.h"
#include "scanner/base/json.h"

/* Adds the fields of `status` that come from the store. */
void status_add(json_object *o, struct store *s);

/* Adds the store's size, and `by_skill`, the skills that take the most. */
void status_add_size(json_object *o, struct store *s, bool by_skill);

/* Is the harness writing transcripts that its reader cannot make sense of? */
bool status_is_blind(struct store *s, const char *harness);

#endif
