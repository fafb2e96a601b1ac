/*
 * The patterns of one file in the form of gitignore(5). libgit2 applies them
 * only to a work tree that it has opened, and the reader opens none.
 */
#ifndef GIT_EXCLUDES_H
#define GIT_EXCLUDES_H

#include "scanner/base/buf.h"

/* All zeros is empty. */
struct git_excludes {
	struct git_exclude {
		struct strings names; /* a glob, or "**", for each component */
		bool negated, folders_only;
	} * v;
	size_t n, cap;
};

enum git_exclusion { GIT_UNDECIDED, GIT_EXCLUDED, GIT_INCLUDED };

void git_excludes_add(struct git_excludes *list, struct span text);
void git_excludes_release(struct git_excludes *list);

/*
 * What the last pattern that fits says. `path` starts from the folder of the
 * patterns. The folders on the way are for the caller to ask about.
 */
enum git_exclusion git_excludes_match(const struct git_excludes *list,
				      const char *path, bool is_folder);

#endif
