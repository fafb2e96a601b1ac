/* Carries out lines of the feed. */
#ifndef DAEMON_FEEDER_H
#define DAEMON_FEEDER_H

#include "agent/daemon/requests.h"

/*
 * Ingests the lines of a request in one transaction, and returns 1 if one was a
 * write. It stops at a bad line, and keeps the lines before. On failure,
 * r->bad_line is the number of that line, from 1, or 0 if the store failed.
 */
int feeder_run(struct engine *e, struct daemon_request *r);

#endif
