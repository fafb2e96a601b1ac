/*
 * One pass over all retained text, on behalf of several versions, for the lines
 * that nothing has explained. hidden.h makes citations of the result.
 */
#ifndef RECORD_TRAWL_H
#define RECORD_TRAWL_H

#include "agent/record/cite.h"
#include "agent/store/retained.h"
#include "scanner/attribute/sieve.h"

/* One version's part. */
struct quest {
	struct delta *delta;
	struct citer *citer;
	/* The pass fills in these: */
	bool *open;	       /* for each line of the delta */
	struct stretch probes; /* of the sieve */
};

/* Set the first two, zero the rest, and add the quests. */
struct trawl {
	struct recorder *recorder;
	bool bulk; /* the versions came in one go, in no order that matters */
	VEC(struct quest) quests;

	struct sieve sieve;
	VEC(struct retained) texts; /* as the sieve's holders number them */
};

void trawl_run(struct trawl *t);
void trawl_release(struct trawl *t);

/* Was the text there before a version wrote a file at that time? */
bool trawl_is_earlier(const struct trawl *t, const struct retained *text,
		      const struct version *v, int64_t written);

#endif
