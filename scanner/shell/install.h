/*
 * Programs that install skills or packages, as rules/installers.yaml lists
 * them. Most do not say where they put them, so their target is "/".
 */
#ifndef SHELL_INSTALL_H
#define SHELL_INSTALL_H

#include "scanner/shell/command.h"

extern const struct option_syntax install_syntax;

/*
 * Adds the targets of a command that was parsed with that syntax. Returns false
 * unless the program is known, and so has no others.
 */
bool install_describe(struct shell_command *c);

/* For a shell: it may install, if it runs a page or an installer's script. */
void install_by_script(struct shell_command *c);

#endif
