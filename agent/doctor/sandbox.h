/* Can the sandbox be made, in which replays and the test of a rebuild run? */
#ifndef DOCTOR_SANDBOX_H
#define DOCTOR_SANDBOX_H

#include "agent/doctor/doctor.h"

void check_sandbox(struct doctor *c);

#endif
