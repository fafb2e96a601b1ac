/*
 * Ties a write to the session that the writing process's environment names.
 * It takes only what no tool call accounts for, as when a script writes: a
 * call says more, and an agent that another started has that one's variable.
 */
#ifndef ATTRIBUTE_PROCESS_SESSION_H
#define ATTRIBUTE_PROCESS_SESSION_H

#include "agent/attribute/writer.h"

/* Stand-ins for calls, one for each of the version's processes. */
struct process_sessions {
	struct process_session {
		struct call_write
			call_write; /* its session is 0 if there is none */
		bool doubtful;
	} v[PROCESSES_MAX];
};

/*
 * In the writer: makes the sessions that the version's processes name known,
 * and at its `first` review asks for what they read long ago.
 */
void process_session_begin(struct recorder *r, const struct version *v,
			   bool first);

/* After writer_find(). `a` then points into `ties`. */
void process_sessions_find(struct process_sessions *ties, struct authorship *a,
			   struct recorder *r, struct delta *d);

#endif
