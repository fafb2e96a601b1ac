/* Tells a run that nobody watches from a session with a person at it. */
#ifndef HOOK_HEADLESS_H
#define HOOK_HEADLESS_H

#include <stdbool.h>

#include "scanner/harness/hook_forms.h"

/* True only on evidence. `input` is the harness's JSON. */
bool is_headless(const struct headless_signs *signs, const char *input);

#endif
