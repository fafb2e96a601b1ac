/* Where content that is to be forgotten lies beyond the reach of `forget`. */
#ifndef UPKEEP_REMAINS_H
#define UPKEEP_REMAINS_H

#include "agent/store/store.h"
#include "scanner/base/json.h"
#include "scanner/base/table.h"

/* What is being looked for. */
struct quarry {
	struct buf secret;	    /* without white space; may be empty */
	const struct table *hashes; /* of whole files */
};

void quarry_set_secret(struct quarry *q, struct span secret);

/* White space does not count, so that a wrapped or indented key is found. */
bool quarry_in(const struct quarry *q, struct span content);

void remains_add(json_object *list, const char *where, const char *place);

/* Adds the live skills, the folders of the state folder, and its tables. */
void remains_find(json_object *list, struct store *s, const struct quarry *q);

/* Adds the copies of the store that were made after entry `seq`. */
void remains_in_backups(json_object *list, struct store *s, int64_t seq);

#endif
