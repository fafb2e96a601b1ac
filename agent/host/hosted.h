/*
 * Skills of platforms that keep none on this disk. They lie in a root of our
 * own, so that all else treats them as it does any skill.
 */
#ifndef HOST_HOSTED_H
#define HOST_HOSTED_H

#include "agent/config/settings.h"
#include "agent/host/submission.h"

/*
 * Replaces the skill's files in one step, and has the version recorded. Gives
 * its fields as `log` does, `fresh`, and the `resolution`.
 */
int hosted_put(const struct settings *settings, const char *name,
	       const struct submission *s, json_object *answer);

/* Gives the fields of the version that is its removal. */
int hosted_remove(const struct settings *settings, const char *name,
		  json_object *answer);

#endif
