/* One line of the feed, which any agent can write: skilltrail-feed(5). */
#ifndef HARNESS_FEED_H
#define HARNESS_FEED_H

#include "scanner/base/json.h"
#include "scanner/source/action.h"

/* The strings are borrowed from `record`. */
struct feed_line {
	json_object *record;
	bool is_write;
	const char *harness, *session;
	const char *cwd; /* may be NULL */
	int64_t time;	 /* or 0 */
	enum source_kind kind;
	const char *locator;  /* for a write, the path */
	struct input through; /* its locator is NULL if there is none */
	struct span text;
	bool has_text;
};

/* Call json_object_put() on `record`, whether or not this fails. */
int feed_line_parse(struct feed_line *f, struct span line);

#endif
