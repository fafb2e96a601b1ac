/* What a script for sed, or a substitution for perl, writes into a file. */
#ifndef SHELL_SED_H
#define SHELL_SED_H

#include "scanner/base/buf.h"

/*
 * Adds the script's text to `hunks`; see source/hunks.h. Returns false if the
 * script does anything but substitute, delete, append, insert and change.
 */
bool sed_hunks(struct buf *hunks, struct span script);

#endif
