/* Finds the name that a mistyped one was meant to be. */
#ifndef BASE_SUGGEST_H
#define BASE_SUGGEST_H

#include "scanner/base/span.h"

#define SUGGEST_MAX 128

/* Set `typed`, zero the rest, and offer each candidate to suggest(). */
struct suggestion {
	const char *typed;
	char best[SUGGEST_MAX]; /* empty while nothing is close */
	size_t distance;
};

void suggest(struct suggestion *s, struct span candidate);

#endif
