/* Works out, without running it, what a shell command shows and writes. */
#ifndef SHELL_SHELL_H
#define SHELL_SHELL_H

#include "scanner/shell/command.h"

/* `cwd` may be NULL. What cannot be worked out is left out. */
void shell_describe(struct action *a, const char *cwd, struct span command);

struct shell_visitor {
	/*
	 * Gets each simple command, whose `action` has only its own targets,
	 * and the offset of a byte in its first word. A command in a string
	 * that is given to a shell has the offset of that shell.
	 */
	void (*command)(void *context, const struct shell_command *c,
			size_t at);
	void (*function)(void *context, const char *name); /* is defined */
	void *context;
};

/*
 * Reads a script as shell_describe() does, in the folder "/". Returns false if
 * a limit made it skip something.
 */
bool shell_visit(const struct shell_visitor *visitor, struct span script);

/* Adds text as one word that no shell will expand. */
void shell_quote(struct buf *out, struct span text);

/* Does the path look like one file, and not a folder or a pattern? */
bool shell_names_file(const char *path);

#endif
