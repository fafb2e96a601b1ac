/* The harnesses for which the user has declined the gate. */
#ifndef SETUP_DECLINED_H
#define SETUP_DECLINED_H

#include "agent/config/settings.h"

bool gate_is_declined(const struct settings *settings, const char *harness);

/* A NULL harness stands for all, even those that come later. */
int gate_set_declined(const struct settings *settings, const char *harness,
		      bool declined);

#endif
