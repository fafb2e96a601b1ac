/* Finds the origins of a session's lines in what it read before writing them.
 */
#ifndef ATTRIBUTE_SESSION_ORIGINS_H
#define ATTRIBUTE_SESSION_ORIGINS_H

#include "agent/attribute/cite.h"
#include "agent/attribute/ledger.h"

/*
 * Cites the sources of the lines that one session wrote, and lists those that
 * it only saw. `last` is that session's latest call in the version.
 */
void session_origins_cite(struct citer *citer, const struct authorship *authors,
			  struct ledger *ledger, const struct call_write *last);

#endif
