/*
 * Reads a harness's question to the gate, and words a denial, by the `gate` key
 * of the built-in profiles. Every profile's rules apply to every question, so a
 * harness that copies another's hooks needs none of its own.
 */
#ifndef HARNESS_GATE_FORMS_H
#define HARNESS_GATE_FORMS_H

#include "scanner/base/json.h"

/* Adds the skills that a hook's input asks for, as NAME or PLUGIN:NAME. */
void gate_form_names(json_object *input, struct strings *names);

/* Adds every string among the arguments of the call, each on its own line. */
void gate_form_arguments(json_object *input, struct buf *lines);

/* The call's command line, if it has one. Adds its other arguments. */
struct span gate_form_command(json_object *input, struct buf *lines);

/* The session's folder, which may be relative to the hook's own, or "". */
const char *hook_input_cwd(json_object *input);

/* The answer that denies the load. `reason` must need no escaping in JSON. */
json_object *gate_form_denial(json_object *input, const char *reason);

#endif
