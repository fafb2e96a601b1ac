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
	struct buf sources; /* lines of the feed, one for each */
};

/* Logs what is wrong. Release the result either way. */
int submission_parse(struct submission *s, struct span body);
void submission_release(struct submission *s);

/* Adds the line of the feed by which its session has written this file. */
void submission_claim(const struct submission *s, const char *path,
		      struct buf *lines);

#endif
