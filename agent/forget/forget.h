/* Works out what `forget` would erase. It changes nothing. */
#ifndef FORGET_FORGET_H
#define FORGET_FORGET_H

#include "agent/store/version.h"

/* A secret, or else a skill, which may be narrowed to a version and a file. */
struct forgetting {
	struct span secret;
	int64_t skill, version; /* 0 for every version */
	const char *file;
};

/*
 * Adds `files`, `kept`, `fingerprints` and `remains` to the answer, as
 * skilltrail-json(5) gives them, and fills in the request for the job "forget".
 * Neither holds the secret.
 */
int forget_plan(struct store *s, const struct forgetting *what,
		json_object *answer, json_object *request);

#endif
