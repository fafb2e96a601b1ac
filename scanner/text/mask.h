/* Keeps secrets off the screen when a line of a skill or a source is quoted. */
#ifndef TEXT_MASK_H
#define TEXT_MASK_H

#include "scanner/base/buf.h"

#define MASK "REDACTED"

/*
 * Appends `text`, which may be many lines or a patch, with REDACTED for what
 * looks like a password, a token or a private key. The author of a line must
 * not be able to hide anything by calling it a secret. So line ends, the
 * shell's operators, variables, hosts, paths, common commands and invisible
 * characters are kept, even where that leaves a part of a secret showing.
 */
void mask_secrets(struct buf *out, struct span text);

/*
 * As mask_secrets(), for settings in YAML, TOML or JSON. There a token needs no
 * telling name, and any variable or header may be a secret.
 */
void mask_settings(struct buf *out, struct span text);

#endif
