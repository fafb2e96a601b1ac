/* The part of the notice that tells of revoked content. */
#ifndef NOTICE_REVOKED_H
#define NOTICE_REVOKED_H

#include "agent/notice/composer.h"

/* Unlike news, this is repeated at every start for as long as it is true. */
void say_refused(struct composer *c);

/* Tells what the watcher has taken out of service. */
void say_enforced(struct composer *c);

#endif
