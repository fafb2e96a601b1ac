/* One simple command, taken apart into its program, options and operands. */
#ifndef SHELL_COMMAND_H
#define SHELL_COMMAND_H

#include "scanner/shell/flow.h"

struct option {
	struct span name; /* without dashes */
	const char *value;
};

struct shell_command {
	struct strings argv;
	struct buf document;   /* a here-document on its standard input */
	struct flow in;	       /* its standard input */
	struct flow spliced;   /* put into its arguments by $(...) */
	struct flow out;       /* its standard output */
	struct action *action; /* gains the command's targets */
	const char *cwd;

	/* From command_parse(), and borrowed from argv: */
	const char *name;
	VEC(struct option) options;
	VEC(const char *) operands;
	bool unsure; /* an operand may have been taken for an option's value */
};

/* How a program reads its options. Each is a list of names, or NULL. */
struct option_syntax {
	const char *valued;
	/*
	 * The long options that take no value. If `flags` is set, every other
	 * long option is taken to have a value, so that no value passes for a
	 * file or a URL.
	 */
	const char *flags;
	const char *paired;   /* two values, as in jq --arg */
	const char *suffixed; /* a value only if it is attached, as in sed -i */
};

void command_release(struct shell_command *c);

/* The word that names the program. `argv` must not be empty. */
const char *command_program(const struct shell_command *c);

/*
 * The program's name, behind any sudo, env or the like; NULL if `argv` is
 * empty. The name is "shell" if the word may be something other than a
 * program's name.
 */
const char *command_name(const struct shell_command *c);

/* The script that the command gives to a shell or to eval, or NULL. */
const char *command_script(const struct shell_command *c);

void command_parse(struct shell_command *c, const struct option_syntax *syntax);

/* The value of the first of these options, "" if it has none, or NULL. */
const char *command_option(const struct shell_command *c, const char *names);

/* Adds the program itself as the source of what it prints. */
void command_as_source(const struct shell_command *c, struct inputs *list);

#endif
