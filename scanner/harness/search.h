/* Where a harness looks for a project's files, from the working directory. */
#ifndef HARNESS_SEARCH_H
#define HARNESS_SEARCH_H

enum search {
	SEARCH_CWD,
	SEARCH_TOP,	   /* only the top of the repository */
	SEARCH_REPOSITORY, /* up to the top; with no repository, the cwd */
	SEARCH_PARENTS,	   /* up to the top; with no repository, up to / */
	SEARCH_ALL,
	/*
	 * As SEARCH_PARENTS, but only below the home directory. A linked
	 * worktree that lacks the path has the main checkout's.
	 */
	SEARCH_INHERITED,
	SEARCH_MAIN,	 /* the top of the main checkout, unless that is home */
	SEARCH_CHECKOUT, /* as SEARCH_REPOSITORY, past a .git with no HEAD */
};

/* Their names in a profile, in order. */
#define SEARCHES "cwd top repository parents all inherited main checkout"

#endif
