/* Tells the user's words from the source's, where one line has both. */
#ifndef REVOKE_JOINED_H
#define REVOKE_JOINED_H

#include "agent/lineage/descendants.h"

/* The parts are trimmed, and point into the line. */
struct joined {
	struct span own, foreign;
	struct line_id from; /* where `own` stood as a line; or zeros */
};

/* Set `descendants`, and zero the rest. */
struct joiner {
	struct descendants *descendants;
	/* The lines that a file lost in the version that was last looked at. */
	const struct version_view *view, *parent;
	size_t file;
	VEC(struct lost_line {
		struct span text;
		struct line_id at;
	}) lost;
};

void joiner_release(struct joiner *j);

/*
 * True if the record shows that a sentence of the source was put at one end of
 * a clean line, or that other words were later put at one end of the sentence.
 */
bool joined_split(struct joiner *j, int64_t skill, struct line_id at,
		  struct span line, struct joined *out);

#endif
