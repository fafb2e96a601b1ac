/* The exposed sessions, in the output of `revoke` and `attest`. */
#ifndef CLI_EXPOSED_H
#define CLI_EXPOSED_H

#include "agent/cli/output.h"
#include "agent/revoke/exposed.h"

void print_exposed(struct output *out, const struct exposed *e);

#endif
