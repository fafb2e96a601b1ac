/* The part of the notice that tells of broken routes. */
#ifndef NOTICE_ROUTES_H
#define NOTICE_ROUTES_H

#include "agent/notice/composer.h"
#include "agent/notice/reach_cache.h"

/* A resumed session gets only the routes that the last notice did not have. */
void say_routes(struct composer *c, const struct reach_summary *reach);

void say_unreadable(struct composer *c, const char *what);

#endif
