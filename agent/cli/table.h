/* Every command that there is. */
#ifndef CLI_TABLE_H
#define CLI_TABLE_H

#include "agent/cli/command.h"

/* The commands for one task. */
struct command_group {
	const char *title;
	const struct command *commands[12]; /* ended by NULL */
};

/* In the order of the help. The last has no title. */
extern const struct command_group command_groups[];

/* Returns NULL, and says so, if there is none of that name. */
const struct command *command_find(const char *name);

#endif
