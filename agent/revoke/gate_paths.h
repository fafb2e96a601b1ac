/* Finds the paths that a tool call or a prompt could read or run. */
#ifndef REVOKE_GATE_PATHS_H
#define REVOKE_GATE_PATHS_H

#include "scanner/base/buf.h"
#include "scanner/base/json.h"

/* Adds real paths, from a hook's input. `cwd` may be NULL. */
void gate_paths_find(struct strings *out, json_object *input, const char *cwd);

#endif
