/* Where a session would start, and the folders above it. */
#ifndef REACH_SITE_H
#define REACH_SITE_H

#include "scanner/tree/profile.h"

struct site {
	struct strings dirs;  /* the working directory, and each above it */
	size_t top;	      /* the repository's among them, or dirs.n */
	bool repository_only; /* nothing of the user's own counts */
};

void site_init(struct site *s, const char *cwd, bool repository_only);
void site_release(struct site *s);

/* Adds a path as it is, or a relative one in each folder searched, nearest
 * first. */
void site_paths(const struct site *s, const char *pattern, enum search search,
		struct strings *out);

/* The folders searched are `dirs` from `first` up to, not with, the result. */
size_t site_searched(const struct site *s, enum search search, size_t *first);

#endif
