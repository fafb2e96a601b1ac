/*
 * Programs that install skills or packages. To add one, see
 * rules/installers.yaml. Most installers do not say where the files go, so
 * their target is "/".
 */
#ifndef SHELL_INSTALL_H
#define SHELL_INSTALL_H

#include "scanner/shell/command.h"

extern const struct option_syntax install_syntax;

/*
 * Adds the targets of a command that was parsed with install_syntax. Returns
 * true for a known installer, which has no other targets.
 */
bool install_describe(struct shell_command *c);

/* Describes a shell as an installer, if it runs a page or an install script. */
void install_by_script(struct shell_command *c);

#endif
