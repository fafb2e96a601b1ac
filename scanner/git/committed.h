/* What the commit of HEAD has in some folders. */
#ifndef GIT_COMMITTED_H
#define GIT_COMMITTED_H

#include "scanner/base/json.h"
#include "scanner/git/repository.h"

/*
 * Returns an array, for the caller to free, with an item for each folder of the
 * work tree: the id of its tree, or null unless HEAD has a SKILL.md there. For
 * a file it is the id of its blob. NULL if the repository cannot be read.
 */
json_object *git_skill_trees(const struct git_repository *r,
			     const struct strings *folders);

/*
 * Returns an object, for the caller to free, from each path below a tree to the
 * id of its blob, or to "" for a submodule. The paths are as json_escaped()
 * gives them. NULL if it cannot be read, or has too many files.
 */
json_object *git_tree_files(const struct git_repository *r, const char *tree);

#endif
