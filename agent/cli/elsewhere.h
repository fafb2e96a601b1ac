/* Shows what would bring a revoked source back. */
#ifndef CLI_ELSEWHERE_H
#define CLI_ELSEWHERE_H

#include "agent/cli/output.h"
#include "agent/elsewhere/elsewhere.h"

void print_elsewhere(struct output *out, const struct elsewhere *list);

#endif
