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
	struct buf document; /* a here-document on its standard input */
	struct flow in;
	struct flow spliced; /* into its arguments, by $(...) */
	struct flow out;
	struct action *action;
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
	 * The long options that take no value. If this is given, all others are
	 * taken to have one, so that no value passes for a file or a URL.
	 */
	const char *flags;
	const char *paired;   /* two values, as in jq --arg */
	const char *suffixed; /* a value only if it is attached, as in sed -i */
};

void command_release(struct shell_command *c);

/* The word that names the program. There must be one. */
const char *command_program(const struct shell_command *c);

/*
 * The program, behind any sudo, env or the like; NULL if there is none. It is
 * "shell" if the word could be anything but a program's name.
 */
const char *command_name(const struct shell_command *c);

/* If it is a shell: the commands that it is given. */
const char *command_script(const struct shell_command *c);

void command_parse(struct shell_command *c, const struct option_syntax *syntax);

/* The value of the first of these options, "" if it has none, or NULL. */
const char *command_option(const struct shell_command *c, const char *names);

/* Adds the program itself as the source of what it prints. */
void command_as_source(const struct shell_command *c, struct inputs *list);

#endif
