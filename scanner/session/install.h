/*
 * Programs that install skills or packages. Most do not say where they put
 * them, so their target is the root folder.
 */
#ifndef SESSION_INSTALL_H
#define SESSION_INSTALL_H

#include "scanner/session/command.h"

extern const struct syntax install_syntax;

/*
 * Adds the targets of a command that was parsed with that syntax. Returns false
 * unless the program is known, and so has no others.
 */
bool install_describe(struct command *c);

/* For a shell: it may install, if it runs a page or an installer's script. */
void install_by_script(struct command *c);

#endif
