/* What the programs that agents run do with their arguments. */
#ifndef SESSION_PROGRAMS_H
#define SESSION_PROGRAMS_H

#include "scanner/session/command.h"

/* Fills in c->out, and adds what it writes to the action. */
void programs_describe(struct command *c);

#endif
