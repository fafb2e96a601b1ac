/* Where a session would start, and the folders above it. */
#ifndef LOAD_PROJECT_H
#define LOAD_PROJECT_H

#include "scanner/base/document.h"
#include "scanner/harness/profile.h"

/* Whose files count. */
enum project_scope {
	FOR_SESSION,	/* all that a session started here would load */
	FOR_REPOSITORY, /* only the repository's, as on another machine */
	/* What any session may load, in whatever folder it starts. */
	FOR_USER,
	/* As FOR_SESSION, but what FOR_USER finds may be left out. */
	FOR_PROJECT,
};

struct project {
	struct strings dirs; /* the working directory, and each above it */
	size_t top;	     /* the index of the repository's top, or dirs.n */
	size_t home;	     /* the same for the home directory */
	size_t hollow;	     /* `top`, if its .git has no HEAD; or SIZE_MAX */
	char *main;	     /* a linked worktree's main checkout, or NULL */
	enum project_scope scope;
	struct documents *documents; /* borrowed */
};

void project_init(struct project *project, const char *cwd,
		  enum project_scope scope, struct documents *documents);
void project_release(struct project *project);

/* Is a profile's path one in a project, and not the user's or the system's? */
bool is_project_path(const char *pattern);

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
