/* The commit that a change is compared with. */
#ifndef GIT_BASE_H
#define GIT_BASE_H

#include "scanner/git/layout.h"
#include "scanner/git/tips.h"

struct git_base {
	struct git_id tip;  /* the commit that was named */
	struct git_id fork; /* its merge base with HEAD */
};

/*
 * `name` is as in gitrevisions(7). Before the first commit there is no `fork`,
 * and the name HEAD has no `tip`. The error says what to fetch, if that helps.
 */
int git_base_find(const struct git_layout *l, const char *name,
		  struct git_base *out);

/* Lists the commits that an unfinished merge brings in, as hexadecimal ids. */
void git_merge_heads(const struct git_layout *l, struct strings *out);

#endif
