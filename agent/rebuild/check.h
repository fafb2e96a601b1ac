/* The checks that a successor's bytes must pass before it is published. */
#ifndef REBUILD_CHECK_H
#define REBUILD_CHECK_H

#include "agent/rebuild/successor.h"

/* It names lines and quotes no text, so it may be stored. */
struct verification {
	bool passed;
	bool edited; /* the user supplied the successor */
	VEC(int64_t) revocations;
	VEC(struct verification_check {
		const char *name;
		bool passed;
		char *detail;
	}) checks;
	size_t before, kept, put_back, percent_kept; /* of the lines */
};

/*
 * `test` is a shell command to run in a sandboxed copy, or NULL. Fails only if
 * the checks could not be made. Release `out` either way.
 */
int successor_verify(struct verification *out, const struct successor *s,
		     const struct settings *settings, const char *test);
json_object *verification_encode(const struct verification *v);
void verification_release(struct verification *v);

#endif
