/*
 * The versions whose review has begun. New evidence puts a version in the
 * queue of call_write.h, and from there it moves here until it is attributed.
 */
#ifndef STORE_REVIEWING_H
#define STORE_REVIEWING_H

#include "agent/store/store.h"

enum stage {
	STAGE_WAITING,
	STAGE_IN_EXPRESS,   /* a worker is finding its writer */
	STAGE_WRITER_FOUND, /* the search of the store is still to come */
	STAGE_IN_REVIEW,    /* a worker is doing all that is left */
};

struct reviewing {
	int64_t seq,
		lines; /* the version's entry, and the lines that it added */
	enum stage stage;
};

/* Makes the version wait, whatever its stage. False if it was here already. */
bool reviewing_put(struct store *s, int64_t seq, int64_t lines);

/* Steps to the next older row that no worker has. Start with a seq of NEVER. */
bool reviewing_next(struct store *s, struct reviewing *row);

/* Both do nothing, and return false, unless the version is at stage `from`. */
bool reviewing_move(struct store *s, int64_t seq, enum stage from,
		    enum stage to);
bool reviewing_end(struct store *s, int64_t seq, enum stage from);

/* Makes those that workers had wait again. */
void reviewing_recall(struct store *s);

/* All that await attribution, here or in the queue. */
struct review_backlog {
	int64_t versions;
	int64_t lines;	/* of those whose review has begun */
	int64_t oldest; /* an entry, or 0 */
};

struct review_backlog review_backlog(struct store *s);

/*
 * Does a version up to entry `seq` lack its writer? One that is known to have
 * added more than `lines` does not count.
 */
bool reviewing_lacks_writer(struct store *s, int64_t seq, int64_t lines);

/* A number that grows whenever a source or a ledger's row is stored. */
int64_t evidence_serial(struct store *s);

#endif
