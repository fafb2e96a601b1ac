/*
 * Follows a line through text that a model wrote, to what that model had read.
 * The page or file is then the origin, and the relay is its go-between.
 */
#ifndef ATTRIBUTE_RELAY_H
#define ATTRIBUTE_RELAY_H

#include "agent/attribute/own_text.h"
#include "scanner/match/match.h"

/* What one session read before it wrote, and the lines that match that. */
struct session_reading {
	int64_t session;
	const struct source *const *sources;
	size_t n;
	const struct matches *matches;
	const struct own_text *own;
};

/*
 * Cites each match, or what lies behind it, and lists what the authors of the
 * session's relays saw.
 */
void relay_cite(struct citer *citer, const struct authorship *authors,
		const struct session_reading *reading);

#endif
