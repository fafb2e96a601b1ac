/* The watch table: keeps mirrors up to date from a back end's events. */
#ifndef WATCH_WATCHES_H
#define WATCH_WATCHES_H

#include "agent/store/coverage.h"
#include "agent/watch/backend.h"
#include "scanner/base/table.h"

struct watches {
	struct mirror_owner owner;     /* for mirror_init() */
	const struct backend *backend; /* NULL: everything is polled */
	int fd;			       /* or -1 */
	int64_t limit;
	struct table table; /* of struct watch, by number */
	VEC(int) idle;	    /* may have no directory left */
	size_t polled;	    /* directories */
	bool backlog;	    /* the last drain stopped early */
	bool refused;	    /* the last limit met was the kernel's */
	int failure;	    /* why the back end could not be opened */
};

/* Falls back to polling if the back end, which may be NULL, cannot start. */
void watches_open(struct watches *w, const struct backend *backend,
		  int64_t limit);

/* After the mirrors have been released. */
void watches_close(struct watches *w);

/* Applies the waiting events. Returns false if some were lost. */
bool watches_drain(struct watches *w);

/*
 * Ends the watches that no mirror wants any more. Call it after walking, so a
 * directory that is forgotten and found again is watched throughout.
 */
void watches_sweep(struct watches *w);

/* Adds what is being polled, and why. */
void watches_notices(const struct watches *w,
		     const struct mirror *const *mirrors, size_t n,
		     struct notices *out);

#endif
