/* Works out, without running it, what a shell command shows and writes. */
#ifndef SHELL_SHELL_H
#define SHELL_SHELL_H

#include "scanner/source/action.h"

/* `cwd` may be NULL. What cannot be worked out is left out. */
void shell_describe(struct action *a, const char *cwd, struct span command);

/* Adds text as one word that no shell will expand. */
void shell_quote(struct buf *out, struct span text);

/* Does the path look like one file, and not a folder or a pattern? */
bool shell_names_file(const char *path);

#endif
