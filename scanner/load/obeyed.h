/* Finds the files that a harness obeys, other than skills. */
#ifndef LOAD_OBEYED_H
#define LOAD_OBEYED_H

#include "scanner/load/harness_config.h"

/* Adds them to `h`, whose settings have been read. */
void obeyed_find(struct harness_config *h, const struct project *project);

#endif
