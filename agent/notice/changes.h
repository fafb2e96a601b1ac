/* The part of the notice that tells what has happened to items. */
#ifndef NOTICE_CHANGES_H
#define NOTICE_CHANGES_H

#include "agent/notice/composer.h"

void say_changes(struct composer *c);

#endif
