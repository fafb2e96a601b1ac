/* What --help prints. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "agent/cli/command.h"

void help_list(struct output *out);
void help_describe(const struct command *c, struct output *out);

#endif
