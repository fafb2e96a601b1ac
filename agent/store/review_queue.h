/*
 * The versions that await attribution.
 *
 * New evidence puts a version's entry in the queue. When its review begins, it
 * moves to the table `reviewing`, and goes through the stages there.
 */
#ifndef STORE_REVIEW_QUEUE_H
#define STORE_REVIEW_QUEUE_H

#include "agent/store/store.h"

void review_add(struct store *s, int64_t seq);

/* Is the queue not empty? */
bool review_waiting(struct store *s);

/* Removes the newest entry from the queue and returns it, or else 0. */
int64_t review_take(struct store *s);

/* Is the version in this entry queued or under review? */
bool review_pending(struct store *s, int64_t seq);

enum review_stage {
	STAGE_WAITING,
	STAGE_IN_EXPRESS,   /* the express worker is finding its writer */
	STAGE_WRITER_FOUND, /* the search of the store is still to come */
	STAGE_IN_REVIEW,    /* the main worker is doing all that is left */
};

struct reviewing {
	int64_t seq;   /* the version's entry */
	int64_t lines; /* how many it added */
	enum review_stage stage;
};

/* Sets the version to STAGE_WAITING. False if it was under review already. */
bool reviewing_put(struct store *s, int64_t seq, int64_t lines);

/* Steps to the next older row that no worker has. Start with a seq of NEVER. */
bool reviewing_next(struct store *s, struct reviewing *row);

/* Both do nothing, and return false, unless the version is at stage `from`. */
bool reviewing_move(struct store *s, int64_t seq, enum review_stage from,
		    enum review_stage to);
bool reviewing_end(struct store *s, int64_t seq, enum review_stage from);

/* Sets every version that a worker had back to STAGE_WAITING. */
void reviewing_requeue(struct store *s);

/* The versions that are queued or under review. */
struct review_backlog {
	int64_t versions;
	int64_t lines;	/* added by those under review */
	int64_t oldest; /* an entry, or 0 */
};

struct review_backlog review_backlog(struct store *s);

/*
 * Does a version up to entry `seq` lack its writer? A version that is known to
 * have added more than `lines` lines does not count.
 */
bool reviewing_lacks_writer(struct store *s, int64_t seq, int64_t lines);

/* A number that grows whenever a source or a ledger row is stored. */
int64_t evidence_serial(struct store *s);

/* A run of entries whose versions arrived together, as in a clone or a copy. */
struct burst {
	int64_t first, last;
};

/* Adds a burst, or replaces the burst with the same first entry. */
void burst_put(struct store *s, struct burst b);

/* All zeros if the entry is in no burst. */
struct burst burst_containing(struct store *s, int64_t seq);

#endif
