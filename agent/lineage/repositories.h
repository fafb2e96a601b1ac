/* The git repositories that hold recorded skills. */
#ifndef LINEAGE_REPOSITORIES_H
#define LINEAGE_REPOSITORIES_H

#include "agent/store/version.h"
#include "scanner/git/layout.h"

/*
 * Finds the repository that a version was recorded in. If a linked worktree has
 * been removed, `own` is the shared git folder. False, with `out` zeroed, if
 * there is none.
 */
bool repository_locate(const struct version *v, struct git_layout *out);

/*
 * Its remote; or if it has none, or with `strict`, its path. Free the result.
 */
char *repository_name(const struct git_layout *l, bool strict);

/* Follows a problem in a message, as the only consequence. */
#define REPOSITORY_LOSS "only git facts are lost"

struct repository_problem {
	char *path; /* of the work tree */
	char *problem;
	int64_t skills;
};

struct repository_problems {
	struct repository_problem *v;
	size_t n, cap;
};

/* Asks each work tree that has a skill, and lists those that cannot be read. */
void repository_problems_get(struct store *s, struct repository_problems *out);
void repository_problems_release(struct repository_problems *list);

#endif
