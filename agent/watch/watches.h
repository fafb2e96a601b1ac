/*
 * Keeps the mirrors up to date from the kernel's events.
 *
 * Each directory goes to the best back end that will take it, or else is
 * polled.
 */
#ifndef WATCH_WATCHES_H
#define WATCH_WATCHES_H

#include "agent/config/settings.h"
#include "agent/store/coverage.h"
#include "agent/watch/backend.h"
#include "agent/watch/tracker.h"
#include "scanner/base/table.h"

/* A back end in use. */
struct channel {
	const struct backend *backend;
	int fd;	   /* or -1 */
	int error; /* why it did not start, or last refused a directory */
	struct table table; /* of struct watch, by number */
	VEC(int) idle;	    /* watches that may have no user left */
};

struct watches {
	struct mirror_owner owner; /* for mirror_init() */
	enum backend_choice choice;
	struct channel channels[BACKEND_POLL]; /* by choice, so best first */
	int fd; /* readable when a channel is; -1 if everything is polled */
	int64_t limit; /* on the number of watches */
	size_t polled; /* directories */
	bool backlog;  /* the last drain stopped early */
	/* The kernel, and not `limit`, refused the last directory. */
	bool refused;
};

/* Starts the chosen back end and those that it falls back on. */
void watches_open(struct watches *w, enum backend_choice choice, int64_t limit);

/* Call it after the mirrors have been released. `w` may be all zeros. */
void watches_close(struct watches *w);

/*
 * Applies the waiting events. For those in a root or a skill, it sets
 * tracker->had_event and notes the process; no other process is looked up.
 * Returns false if some events were lost.
 */
bool watches_drain(struct watches *w, struct tracker *tracker);

/*
 * Ends the watches that no mirror wants any more. Call it after walking, so a
 * directory that is forgotten and found again is watched throughout.
 */
void watches_sweep(struct watches *w);

/*
 * Ends all of a back end's watches if it could not remove some. Call it just
 * before every mirror is forgotten and walked again. Returns true if it ended
 * any, so that changes until the walk raise no event.
 */
bool watches_reset(struct watches *w);

/* The best back end that runs. */
const char *watches_backend(const struct watches *w);

/* Why fanotify does not cover every directory, or NULL if it does. */
char *watches_explain(const struct watches *w);

/* Adds what is being polled, and why. */
void watches_coverage(const struct watches *w,
		      const struct mirror *const *mirrors, size_t n,
		      struct coverage_notes *out);

#endif
