/*
 * Ties a write to the session that the writing process's environment names.
 * It takes only what no tool call accounts for, as when a script writes: a
 * call says more, and an agent that another started has that one's variable.
 */
#ifndef RECORD_TIE_H
#define RECORD_TIE_H

#include "agent/record/writer.h"

/* Stand-ins for calls, one for each of the version's processes. */
struct ties {
	struct tie {
		struct claim claim; /* its session is 0 if there is none */
		bool doubtful;
	} v[PROCESSES_MAX];
};

/*
 * In the writer: makes the sessions that the version's processes name known,
 * and at its `first` review asks for what they read long ago.
 */
void tie_begin(struct recorder *r, const struct version *v, bool first);

/* After writer_find(). `a` then points into `ties`. */
void tie_processes(struct ties *ties, struct authorship *a, struct recorder *r,
		   struct delta *d);

/* A source that was read at `time` has come in: it may be late evidence. */
void tie_source_read(struct recorder *r, int64_t session, int64_t time);

#endif
