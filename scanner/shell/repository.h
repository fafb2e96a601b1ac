/* Programs that bring files from a repository. */
#ifndef SHELL_REPOSITORY_H
#define SHELL_REPOSITORY_H

#include "scanner/shell/command.h"

extern const struct option_syntax git_syntax;

/* Describes a git command that was parsed with git_syntax. */
void repository_git(struct shell_command *c);

/*
 * The folder that such a command runs in, or the top of its work tree; or NULL.
 * The caller frees it.
 */
char *repository_dir(const struct shell_command *c, bool top);

/*
 * Adds the source that a word names: a URL, HOST:PATH as ssh has it, or a path.
 * With `hosted`, OWNER/NAME and github:OWNER/NAME are on GitHub, and a path
 * must start with one of "./~". Any other word adds nothing.
 */
void repository_add(struct flow *f, const char *cwd, const char *word,
		    bool hosted);

/* Describes a clone into `dir`, or if that is NULL, into the default folder. */
void repository_clone(struct shell_command *c, const char *cwd,
		      const char *word, const char *dir, bool hosted);

#endif
