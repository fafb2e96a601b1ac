/* Settings files that take parts from other files. */
#ifndef LOAD_SETTINGS_INCLUDE_H
#define LOAD_SETTINGS_INCLUDE_H

#include "scanner/load/harness_config.h"

/*
 * Reads a JSON5 file, in which a member called `key` names files that are
 * merged into its map. Returns as harness_config_read() does.
 */
json_object *settings_include_read(struct harness_config *h, const char *path,
				   const char *key);

#endif
