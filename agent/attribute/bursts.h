/*
 * Finds bursts: versions of several skills that arrive together.
 *
 * A clone or a copy writes its skills in an order that means nothing, so no
 * skill in a burst is the source of another.
 */
#ifndef ATTRIBUTE_BURSTS_H
#define ATTRIBUTE_BURSTS_H

#include "agent/store/review_queue.h"
#include "scanner/base/table.h"

struct bursts {
	int64_t seen; /* the last entry looked at */
	/* The latest run of versions, which may not be a burst yet. */
	struct burst run;
	struct map skills;  /* those with a version in the run, as a set */
	size_t skill_count; /* of those, leaving out single files */
	/* Each skill's first entry in the run, until it is stored. */
	VEC(int64_t) firsts;
	bool stored; /* the run is long enough to be a burst */
	bool paused; /* bursts_pause() was called since the last version */
	/* When a skill last joined the run, by the steady clock. */
	int64_t joined;
	char *folder; /* the last new skill's top folder in its root, or NULL */
};

void bursts_init(struct bursts *b, struct store *s);
void bursts_release(struct bursts *b);

/* Takes note of new versions. Call it in the transaction that chained them. */
void bursts_update(struct bursts *b, struct store *s, int64_t now);

/*
 * Ends the run at the next version, unless that is a new skill in a folder that
 * is still filling. For when a command has found the disk quiet.
 */
void bursts_pause(struct bursts *b);

/* Ends the run now. */
void bursts_end(struct bursts *b);

#endif
