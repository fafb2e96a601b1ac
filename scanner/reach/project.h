/* Where a session would start, and the folders above it. */
#ifndef REACH_PROJECT_H
#define REACH_PROJECT_H

#include "scanner/harness/profile.h"

struct project {
	struct strings dirs;  /* the working directory, and each above it */
	size_t top;	      /* the index of the repository's top, or dirs.n */
	bool repository_only; /* ignore the user's own files */
};

void project_init(struct project *project, const char *cwd,
		  bool repository_only);
void project_release(struct project *project);

/*
 * Adds an absolute pattern's path, or a relative pattern's path in each folder
 * that is searched, nearest first.
 */
void project_paths(const struct project *project, const char *pattern,
		   enum search search, struct strings *out);

/* The folders searched are dirs[*first] up to, but not with, dirs[result]. */
size_t project_searched(const struct project *project, enum search search,
			size_t *first);

#endif
