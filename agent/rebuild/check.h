/* The checks that a successor's bytes must pass before it is published. */
#ifndef REBUILD_CHECK_H
#define REBUILD_CHECK_H

#include "agent/rebuild/successor.h"

/*
 * Returns {passed, checks, lines, revocations}, or NULL after saying why it
 * could not check. It names places and quotes no text, so it may be stored.
 */
json_object *audit_successor(const struct successor *s,
			     const struct settings *settings,
			     const struct successor_test *test);

#endif
