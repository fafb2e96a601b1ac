/* Where content that is to be forgotten lies beyond the reach of `forget`. */
#ifndef FORGET_COPIES_H
#define FORGET_COPIES_H

#include "agent/store/store.h"
#include "scanner/base/json.h"
#include "scanner/base/table.h"

/* What is being looked for. */
struct needle {
	struct buf secret;	    /* without white space; may be empty */
	const struct table *hashes; /* of whole files */
};

void needle_set_secret(struct needle *q, struct span secret);

/* White space does not count, so that a wrapped or indented key is found. */
bool needle_in(const struct needle *q, struct span content);

void remains_add(json_object *list, const char *where, const char *place);

/* Adds the live skills, the folders of the state folder, and its tables. */
void remains_find(json_object *list, struct store *s, const struct needle *q);

/* Adds the copies of the store that were made after entry `seq`. */
void remains_in_backups(json_object *list, struct store *s, int64_t seq);

#endif
