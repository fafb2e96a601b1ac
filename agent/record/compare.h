/* Tells a change to a skill from a change in how its files are described. */
#ifndef RECORD_COMPARE_H
#define RECORD_COMPARE_H

#include "scanner/tree/ignore.h"
#include "scanner/tree/tree.h"

struct comparison {
	const struct ignore *ignore;
	const char *dir;	/* the skill's folder */
	const struct tree *old; /* recorded, or a baseline */
	const struct tree *now; /* read from the disk */
	int64_t upgraded; /* the time of the upgrade, if `old` is of format 1 */
	int64_t other_key; /* when `old` was current, if it has another key */
};

/* Would a file of a tree of format 1 be runtime data in the skill at `dir`? */
bool compare_is_runtime(const struct ignore *ignore, const char *dir,
			const struct tree_file *old);

/* Is the file at this path unchanged? Either tree may lack it. */
bool compare_file(const struct comparison *c, const char *path);

/* Does this folder of the new tree have the mode that it had? */
bool compare_folder(const struct comparison *c, const struct tree_folder *now);

/* Are all files and folders unchanged? */
bool compare_trees(const struct comparison *c);

#endif
