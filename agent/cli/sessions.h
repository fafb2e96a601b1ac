/* How sessions, and the limits of their history, look in the terminal. */
#ifndef CLI_SESSIONS_H
#define CLI_SESSIONS_H

#include "agent/cli/grid.h"
#include "agent/uses/history.h"

/* Adds the time, the harness, the whole id, and the project or NULL. */
void cells_session(struct grid *g, int64_t time, const char *harness,
		   const char *session, const char *project);

/* Says how far back the history goes, and what it lacks. */
void print_session_history(struct output *out, const struct session_history *h);

#endif
