/* The roots that a harness's installed plugins bring. */
#ifndef REACH_PLUGINS_H
#define REACH_PLUGINS_H

#include "scanner/reach/harness_config.h"

void plugins_add(struct harness_config *h, const struct project *s);

#endif
