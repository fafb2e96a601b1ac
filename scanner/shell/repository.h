/* Programs that bring files from a repository. */
#ifndef SHELL_REPOSITORY_H
#define SHELL_REPOSITORY_H

#include "scanner/shell/command.h"

extern const struct option_syntax git_syntax;

void repository_git(struct shell_command *c);

/*
 * Adds the place that a word names: a URL, HOST:PATH as ssh has it, or a path.
 * With `hosted`, OWNER/NAME and github:OWNER/NAME are on GitHub, and only a
 * word that starts like a path is one. Anything else adds nothing.
 */
void repository_add(struct flow *f, const char *cwd, const char *word,
		    bool hosted);

/* Describes a clone into `dir`, or if that is NULL, into one named after it. */
void repository_clone(struct shell_command *c, const char *cwd,
		      const char *word, const char *dir, bool hosted);

#endif
