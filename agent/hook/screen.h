/*
 * Tells that a call cannot load any skill, so that the gate need ask nobody.
 *
 * It may send on too much, but must never pass a call in which
 * revoke/gate_paths.c finds a path within a skill. It therefore reads no shell
 * grammar. In a text without expansions, each name in such a path is spelled
 * out somewhere. So it follows every entry whose name is in the text, in any
 * order, from each folder where a path can start.
 */
#ifndef HOOK_SCREEN_H
#define HOOK_SCREEN_H

#include <stdbool.h>

/* `input` is the harness's JSON, and `cwd` the hook's own directory. */
bool screen_passes(const char *input, const char *cwd, const char *home);

#endif
