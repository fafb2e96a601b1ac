/* Which of a harness's settings files count, and in what order. */
#ifndef LOAD_SETTINGS_LAYERS_H
#define LOAD_SETTINGS_LAYERS_H

#include "scanner/load/harness_config.h"

/* The project's `top`, by the markers that the settings name, if any. */
size_t settings_layers_top(struct harness_config *h,
			   const struct project *project);

/* Fills in h->files. */
void settings_layers_read(struct harness_config *h,
			  const struct project *project);

#endif
