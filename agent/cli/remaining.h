/* How what remains of a revoked source is shown. */
#ifndef CLI_REMAINING_H
#define CLI_REMAINING_H

#include "agent/account/remaining.h"
#include "agent/cli/output.h"

/* Lists the holders, and the places that could not be looked at. */
void print_remaining(struct output *out, const struct remaining *r,
		     bool preview);

/*
 * Adds clauses such as "2 holders can still be loaded; 1 item is unresolved",
 * or nothing if nothing remains.
 */
void format_remaining(struct buf *out, const struct remaining *r, bool preview);

#endif
