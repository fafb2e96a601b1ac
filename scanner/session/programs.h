/* What the programs that agents run do with their arguments. */
#ifndef SESSION_PROGRAMS_H
#define SESSION_PROGRAMS_H

#include "scanner/session/flow.h"

struct command {
	struct strings argv;
	struct buf document; /* a here-document on its standard input */
	struct flow in;
	struct flow spliced; /* into its arguments, by $(...) */
	struct flow out;
	struct action *action;
	const char *cwd;
};

void command_release(struct command *c);

/* If it is cd: where to. */
const char *programs_new_dir(const struct command *c);

/* If it is a shell: the commands that it is given. */
const char *programs_script(const struct command *c);

/* Fills in c->out, and adds what it writes to the action. */
void programs_describe(struct command *c);

#endif
