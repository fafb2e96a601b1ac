/* What is still held in quarantine, and how does it come back? */
#ifndef DOCTOR_QUARANTINE_H
#define DOCTOR_QUARANTINE_H

#include "agent/doctor/doctor.h"

void check_quarantine(struct doctor *c);

#endif
