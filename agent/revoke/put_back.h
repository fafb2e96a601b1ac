/* Plans what goes back into service after an undo, or after a replay. */
#ifndef REVOKE_PUT_BACK_H
#define REVOKE_PUT_BACK_H

#include "agent/revoke/revoke.h"

/* Fills in the plan of STAGE_RELEASE, and lists in `kept` what has to stay. */
void put_back_plan(struct revoke_pass *pass);

#endif
