/* The chain's acknowledgement entries. For each finding, the newest counts. */
#ifndef STORE_ACKNOWLEDGEMENT_H
#define STORE_ACKNOWLEDGEMENT_H

#include "agent/store/chain.h"

/*
 * Returns a map from the id of each finding that stands acknowledged to
 * {id, rule, skill, version, file, line, by, why, time, seq}.
 */
json_object *acknowledgements_get(struct store *s);

/*
 * Takes {findings, by, why, withdrawn}. Appends an entry for the findings
 * whose state that changes, unless there are none.
 */
void acknowledgement_put(struct store *s, json_object *request);

#endif
