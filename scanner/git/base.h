/* The commit that a change is compared with. */
#ifndef GIT_BASE_H
#define GIT_BASE_H

#include "scanner/git/layout.h"
#include "scanner/git/tips.h"

struct git_base {
	struct git_id tip;  /* the commit that was named */
	struct git_id fork; /* its merge base with the head */
};

/*
 * `name` is as in gitrevisions(7). `head` is a commit's id, or "" for HEAD.
 * Before the first commit there is no `fork`, and the name HEAD has no `tip`.
 * The error says what to fetch, if that helps.
 */
int git_base_find(const struct git_layout *l, const char *name,
		  const char *head, struct git_base *out);

/* Finds the commit that `name` names, and fails in the same way. */
int git_commit_find(const struct git_layout *l, const char *name,
		    struct git_id *out);

/* Lists the commits that an unfinished merge brings in, as hexadecimal ids. */
void git_merge_heads(const struct git_layout *l, struct strings *out);

#endif
