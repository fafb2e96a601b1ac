/* The roots that a harness's profile and settings name, other than plugins'. */
#ifndef LOAD_SKILL_ROOTS_H
#define LOAD_SKILL_ROOTS_H

#include "scanner/load/harness_config.h"

/* Adds to h->roots. */
void skill_roots_find(struct harness_config *h, const struct project *project);

#endif
