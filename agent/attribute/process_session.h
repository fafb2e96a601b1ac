/*
 * Ties a write to the session that the writing process's environment names.
 *
 * This takes only the lines that no tool call accounts for, as when a script
 * writes. A call says more, and an agent that another agent started inherits
 * the outer one's variable.
 */
#ifndef ATTRIBUTE_PROCESS_SESSION_H
#define ATTRIBUTE_PROCESS_SESSION_H

#include "agent/attribute/writer.h"

/* Stand-ins for calls, one for each of the version's processes. */
struct process_sessions {
	struct process_session {
		struct call_write write; /* its session is 0 if there is none */
		bool doubtful;
	} v[PROCESSES_MAX];
};

/*
 * In the engine: stores the sessions that the version's processes name. At the
 * version's `first` review, also asks for their backfill.
 */
void process_session_begin(struct recorder *r, const struct version *v,
			   bool first);

/* Amends `a` after writer_find(). `a` then points into `ps`. */
void process_sessions_find(struct process_sessions *ps, struct authorship *a,
			   struct recorder *r, struct delta *d);

#endif
