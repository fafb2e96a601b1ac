/*
 * Hosted skills: those that a platform sends through the API.
 *
 * They are written to a root of our own, so that all other code treats them
 * like any skill.
 */
#ifndef HOST_HOSTED_H
#define HOST_HOSTED_H

#include "agent/config/settings.h"
#include "agent/host/submission.h"

/*
 * Replaces the skill's files in one step, and has the version recorded. Sets
 * the version's fields in `answer` as `log` does, and `resolution` and `fresh`.
 */
int hosted_put(const struct settings *settings, const char *name,
	       const struct submission *s, json_object *answer);

/* Removes the skill, and describes the removal's version in `answer`. */
int hosted_remove(const struct settings *settings, const char *name,
		  json_object *answer);

#endif
