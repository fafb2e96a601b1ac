/* How much of the sessions' history the record of loads covers. */
#ifndef USES_HISTORY_H
#define USES_HISTORY_H

#include "agent/uses/uses.h"

/* Owns its strings. All zeros is empty. */
struct session_history {
	int64_t from; /* the first activity of any session, or 0 */
	int64_t sessions;
	VEC(struct harness_history {
		char *harness;
		int64_t from;
		int64_t sessions;
	}) harnesses;
	struct strings missing; /* a sentence for each part that is not read */
};

void session_history_get(struct session_history *h, const struct uses *u);
void session_history_release(struct session_history *h);

/* Sets the fields of `o`. */
void session_history_encode(json_object *o, const struct session_history *h);

#endif
