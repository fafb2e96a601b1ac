/* Does a harness trust a project enough to load from it? */
#ifndef LOAD_TRUST_H
#define LOAD_TRUST_H

#include "scanner/load/harness_config.h"

/*
 * Sets h->distrust, and takes an untrusted project's settings out of h->files.
 * Only a session is judged: what a project holds is recorded in any case.
 */
void trust_apply(struct harness_config *h, const struct project *project);

#endif
