/* What the programs that agents run do with their arguments. */
#ifndef SHELL_PROGRAMS_H
#define SHELL_PROGRAMS_H

#include "scanner/shell/command.h"

/* Fills in c->out, and adds the paths that the command writes to c->action. */
void programs_describe(struct shell_command *c);

#endif
