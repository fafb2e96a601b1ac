/*
 * The part of the notice that tells of the open findings of the items that load
 * here. An error is told at every start, and any other finding once.
 */
#ifndef NOTICE_FINDINGS_H
#define NOTICE_FINDINGS_H

#include "agent/notice/composer.h"

/* Needs a store. Sets "findings" in c->now, and c->unchecked and c->late. */
void say_findings(struct composer *c);

#endif
