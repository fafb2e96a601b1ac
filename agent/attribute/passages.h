/* The sentences of a relay, read again from its transcript. */
#ifndef ATTRIBUTE_PASSAGES_H
#define ATTRIBUTE_PASSAGES_H

#include "agent/record/recorder.h"
#include "agent/store/session.h"
#include "scanner/match/nearest.h"

struct passages {
	struct strings texts; /* of the record; `lines` point into them */
	VEC(struct span) lines;
	struct query query;
	struct nearest nearest;
	uint8_t *hits; /* of the query, in the relay's fingerprint */
};

/*
 * Reads the record at `at`, of whose text the relay has `fingerprint`. Returns
 * false if it cannot be had. Release `p` either way.
 */
bool passages_read(struct passages *p, struct recorder *r,
		   struct transcript_position at, struct span fingerprint);
void passages_release(struct passages *p);

/* Adds the sentences that the line seems to be made from. */
void passages_find(const struct passages *p, struct span line,
		   struct line_numbers *out);

#endif
