/* The chain's acknowledgement entries. For each finding, the newest counts. */
#ifndef STORE_ACKNOWLEDGEMENT_H
#define STORE_ACKNOWLEDGEMENT_H

#include "agent/store/chain.h"

/*
 * Returns a map from the id of each acknowledged finding to {id, rule, skill,
 * path, version, file, line, by, reason, time, seq}, as `report` shows it.
 */
json_object *acknowledgements_get(struct store *s);

/*
 * Takes {findings, by, why, withdrawn}. Appends one entry for the findings
 * whose state the request changes, if there are any.
 */
void acknowledgement_put(struct store *s, json_object *request);

#endif
