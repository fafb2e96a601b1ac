/* The calls that may have made a version, while its writer is being found. */
#ifndef ATTRIBUTE_CANDIDATE_H
#define ATTRIBUTE_CANDIDATE_H

#include "agent/attribute/timing.h"
#include "agent/attribute/writer.h"

/* A claim on one of the delta's paths. */
struct candidate {
	const struct call_write *call_write;
	const struct delta_path *path;
	uint8_t *hits; /* of the call's text; NULL until they are needed */
	bool tiny;
	bool chosen;
	/* For the file in hand: */
	struct fit fit;
	bool shares; /* its text has part of some added line */
};

struct finder {
	struct recorder *r;
	const struct delta *d;
	struct authorship *a;
	VEC(struct candidate) all;
	VEC(struct candidate *) here; /* on the file in hand */
};

/* Fills in `all`, in the order of the delta's paths. */
void candidates_gather(struct finder *f);

/* How much of an added line is in the call's own text. */
struct share candidate_share(struct finder *f, struct candidate *k,
			     size_t line);
bool candidate_has_part(const struct candidate *k, struct share share);

void candidate_choose(struct finder *f, struct candidate *k);

/* A forked session repeats its parent's calls, which are no rivals. */
bool call_writes_are_rivals(const struct call_write *a,
			    const struct call_write *b);

#endif
