/*
 * Finds the versions that arrive together. A clone or a copy writes its skills
 * in no order that means anything, so none of them is the source of another.
 */
#ifndef ATTRIBUTE_BURSTS_H
#define ATTRIBUTE_BURSTS_H

#include "agent/store/burst.h"
#include "scanner/base/table.h"

struct bursts {
	int64_t seen; /* the last entry looked at */
	/* The latest run of versions, which may not be a burst yet. */
	struct burst run;
	struct map skills;   /* that have a version in it */
	VEC(int64_t) firsts; /* the entry of each, until the run is stored */
	bool stored;
	bool paused;
	int64_t joined; /* when a skill last joined, by the steady clock */
	char *folder;	/* below its root, of the last new skill; or NULL */
};

void bursts_init(struct bursts *b, struct store *s);
void bursts_release(struct bursts *b);

/* In the transaction that chained them, takes note of the new versions. */
void bursts_update(struct bursts *b, struct store *s, int64_t now);

/*
 * A command has found the disk quiet, so whoever ran it saw one change end.
 * After a pause, a folder that is still filling goes on with its burst.
 */
void bursts_pause(struct bursts *b);
void bursts_end(struct bursts *b);

#endif
