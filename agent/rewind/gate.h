/* Answers `skilltrail-hook --gate`: may this call or prompt go ahead? */
#ifndef REWIND_GATE_H
#define REWIND_GATE_H

#include "agent/store/store.h"
#include "scanner/base/json.h"

/*
 * The request is the hook's working directory, a NUL, and the harness's JSON.
 * The answer is a denial in the form that the event takes, or an empty object.
 */
json_object *gate_answer(struct store *s, struct span request);

/* Does it plainly load some skill, so that a look at the disk is worth it? */
bool gate_is_about_skill(struct span request);

#endif
