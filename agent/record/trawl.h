/*
 * One pass over all retained text, on behalf of several versions, for the lines
 * that nothing has explained. hidden.h makes citations of the result.
 */
#ifndef RECORD_TRAWL_H
#define RECORD_TRAWL_H

#include "agent/record/cite.h"
#include "agent/store/burst.h"
#include "agent/store/retained.h"
#include "scanner/attribute/sieve.h"

/* One version's part. */
struct quest {
	struct delta *delta;
	struct citer *citer;
	struct burst burst; /* that the version arrived in, if any */
	bool copies_only;   /* it is not searched for reworded lines */
	/* The pass fills in these: */
	bool *open;	       /* for each line of the delta */
	struct stretch probes; /* of the sieve */
};

/* Set the recorder, zero the rest, and add the versions. */
struct trawl {
	struct recorder *recorder;
	VEC(struct quest) quests;

	struct sieve sieve;
	VEC(struct retained) texts; /* as the sieve's holders number them */
};

void trawl_add(struct trawl *t, struct delta *delta, struct citer *citer);
void trawl_run(struct trawl *t);
void trawl_release(struct trawl *t);

/* Was the text there before the version wrote a file at that time? */
bool trawl_is_earlier(const struct quest *q, const struct retained *text,
		      int64_t written);

#endif
