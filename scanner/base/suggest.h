/* Finds the name that a mistyped one was meant to be. */
#ifndef BASE_SUGGEST_H
#define BASE_SUGGEST_H

#include "scanner/base/span.h"

#define SUGGEST_MAX 128

struct suggestion {
	const char *typed;
	char best[SUGGEST_MAX]; /* empty while nothing is close */
	size_t distance;
};

/* Borrows `typed`. There is nothing to release. */
void suggestion_init(struct suggestion *s, const char *typed);

/* Keeps `candidate` as the best name if it is the closest so far. */
void suggest(struct suggestion *s, struct span candidate);

#endif
