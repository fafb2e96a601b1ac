/* Where a session would start, and the folders above it. */
#ifndef REACH_PROJECT_H
#define REACH_PROJECT_H

#include "scanner/harness/profile.h"

struct project {
	struct strings dirs;  /* the working directory, and each above it */
	size_t top;	      /* the repository's among them, or dirs.n */
	bool repository_only; /* nothing of the user's own counts */
};

void project_init(struct project *s, const char *cwd, bool repository_only);
void project_release(struct project *s);

/* Adds the path, or a relative one in each folder searched, nearest first. */
void project_paths(const struct project *s, const char *pattern,
		   enum search search, struct strings *out);

/* The folders searched are `dirs` from `first` up to, not with, the result. */
size_t project_searched(const struct project *s, enum search search,
			size_t *first);

#endif
