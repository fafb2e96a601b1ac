/* Which of a harness's settings files count, and in what order. */
#ifndef REACH_SETTINGS_LAYERS_H
#define REACH_SETTINGS_LAYERS_H

#include "scanner/reach/harness_config.h"

/* Fills in h->files. */
void settings_layers_read(struct harness_config *h,
			  const struct project *project);

#endif
