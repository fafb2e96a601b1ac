/* The state folders of a harness that can have several. */
#ifndef LOAD_HOMES_H
#define LOAD_HOMES_H

#include "scanner/load/harness_config.h"

/*
 * Adds the folders whose files count in the project's scope, and last, NULL if
 * the usual one counts too. Only FOR_USER gives more than one.
 */
void homes_find(struct harness_config *h, const struct project *project,
		struct strings *out);

#endif
