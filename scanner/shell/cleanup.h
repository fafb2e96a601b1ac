/*
 * Knows the command lines that only tidy up, and neither show nor run the files
 * that they name: `git rm -r DIR && git commit -m TEXT`, say.
 */
#ifndef SHELL_CLEANUP_H
#define SHELL_CLEANUP_H

#include "scanner/base/buf.h"

/*
 * False unless every part of the line is understood. Adds the folders that `cd`
 * or `git -C` could lead to, since git runs the hooks that it finds there.
 */
bool shell_only_cleans_up(const char *cwd, struct span line,
			  struct strings *folders);

#endif
