/* Semantic versions, and npm's ranges of them. */
#ifndef BASE_SEMVER_H
#define BASE_SEMVER_H

#include "scanner/base/span.h"

/* Orders by precedence, or as strcmp(3) does unless both are versions. */
int semver_compare(const char *a, const char *b);

/*
 * Does the version lie in a range such as "^1.2", ">=1 <3" or "1.x || 2.0.0"?
 * A pre-release counts as its release.
 */
bool semver_satisfies(const char *version, const char *range);

#endif
