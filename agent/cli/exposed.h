/* The exposed sessions, in the output of `revoke` and `attest`. */
#ifndef CLI_EXPOSED_H
#define CLI_EXPOSED_H

#include "agent/account/exposed.h"
#include "agent/cli/output.h"

void print_exposed(struct output *out, const struct exposed *e);

#endif
