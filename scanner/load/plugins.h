/* Finds the plugins that a harness loads, and what each of them brings. */
#ifndef LOAD_PLUGINS_H
#define LOAD_PLUGINS_H

#include "scanner/load/harness_config.h"

/* Adds their roots and their files to `h`, whose settings have been read. */
void plugins_find(struct harness_config *h, const struct project *project);
void plugins_release(struct harness_config *h);

/*
 * Adds the real folder of each plugin that the settings or its manifest call
 * `name`, for the user and for a session in `cwd`. That may be NULL.
 */
void plugins_named(const struct profiles *profiles, const char *cwd,
		   struct span name, struct strings *folders);

#endif
