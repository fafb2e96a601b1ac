/*
 * Names that mean the same on any machine. The numbers of skills, versions and
 * entries, and whatever is keyed, mean something only in one store.
 */
#ifndef ATTEST_NAMES_H
#define ATTEST_NAMES_H

#include "agent/store/revocation.h"
#include "agent/store/version.h"

/* Sets the field `name` to the hash of an entry that exists. */
void name_entry(json_object *o, const char *name, struct store *s, int64_t seq);

/* Sets "entry", and "content": a hash of its files, or null for a removal. */
int name_version(json_object *o, struct store *s, const struct version *v);

/* Sets "addresses": the web addresses that the revocation has in the clear. */
void name_source(json_object *o, const struct revocation *r);

#endif
