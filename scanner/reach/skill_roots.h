/* The roots that a harness's profile and settings name, other than plugins'. */
#ifndef REACH_SKILL_ROOTS_H
#define REACH_SKILL_ROOTS_H

#include "scanner/reach/harness_config.h"

/* Adds to h->roots. */
void skill_roots_find(struct harness_config *h, const struct project *project);

#endif
