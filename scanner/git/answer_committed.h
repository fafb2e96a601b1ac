/* In the reader: the answers for committed.h. */
#ifndef GIT_ANSWER_COMMITTED_H
#define GIT_ANSWER_COMMITTED_H

#include "scanner/git/answer.h"

answer_fn answer_skill_trees, answer_tree_files;

#endif
