/* A version of a skill as a platform sends it. See skilltrail-api(7). */
#ifndef HOST_SUBMISSION_H
#define HOST_SUBMISSION_H

#include "scanner/base/json.h"

struct submission {
	VEC(struct submitted {
		char *name;
		struct buf content;
		bool executable;
	}) files;
	char *harness, *session;
	struct buf sources; /* a line of the feed for each source */
};

/* Release the result either way. */
int submission_parse(struct submission *s, struct span body);
void submission_release(struct submission *s);

/* Adds the line of the feed that says the session wrote this file. */
void submission_add_write(const struct submission *s, const char *path,
			  struct buf *lines);

#endif
