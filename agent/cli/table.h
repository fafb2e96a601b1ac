/* Every command that there is. */
#ifndef CLI_TABLE_H
#define CLI_TABLE_H

#include "agent/cli/command.h"

/* In the order of the help, and ended by NULL. */
extern const struct command *const commands[];

/* Returns NULL, and says so, if there is none of that name. */
const struct command *command_find(const char *name);

#endif
