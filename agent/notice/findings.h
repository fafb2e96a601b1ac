/* The part of the notice that tells of findings. */
#ifndef NOTICE_FINDINGS_H
#define NOTICE_FINDINGS_H

#include "agent/notice/composer.h"

void say_findings(struct composer *c);

/* Judges what say_findings() had no time for. No state is saved after it. */
void findings_prepare(struct composer *c);

#endif
