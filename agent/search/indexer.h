/*
 * Keeps the phrase index of a large store up to date, in short steps that the
 * engine takes when it has nothing else to do.
 */
#ifndef SEARCH_INDEXER_H
#define SEARCH_INDEXER_H

#include "agent/store/segment.h"

/* All zeros is a new one, whose first step looks for work. */
struct indexer {
	struct segment_writer writer;
	bool done;     /* there was nothing to do at the last look */
	int64_t bytes; /* of the fingerprints, at the last step */
	int64_t looked_bytes, looked_size; /* and of the index, at that look */
	int64_t changed, looked;	   /* when, by the steady clock */
};

/* Also after a failed commit. It leaves a new indexer. */
void indexer_release(struct indexer *x);

enum indexer_pace {
	INDEXER_WAIT,  /* there is other work */
	INDEXER_IDLE,  /* work, unless sessions have just been read */
	INDEXER_HURRY, /* somebody waits for the index */
};

/*
 * In a transaction. There is an index once the fingerprints take over `above`
 * bytes. Returns whether it is up to date.
 */
bool indexer_step(struct indexer *x, struct store *s, int64_t above,
		  enum indexer_pace pace);

/* When the next step is due by the steady clock, or NEVER. */
int64_t indexer_due(const struct indexer *x);

#endif
