/* Judges a repository, or a change to it, with no store, watcher or home. */
#ifndef CHECK_VERDICT_H
#define CHECK_VERDICT_H

#include "scanner/git/base.h"
#include "scanner/rule/hits.h"

/* Every pointer is borrowed. */
struct repo_request {
	const char *dir; /* a real path */
	const struct git_layout
		*layout;   /* around it; all zeros if there is none */
	const char *base;  /* a revision, or NULL */
	const char *head;  /* one to judge in place of the work tree, or NULL */
	bool staged;	   /* judge the index, not the work tree */
	const char *index; /* in place of the usual one, or NULL */
	const char *tmp;   /* where a temporary folder may be made */
};

struct repo_place {
	char *file;  /* from the top */
	size_t line; /* 0 for the whole file */
};

/* Owns its strings, but for `kind`. */
struct repo_finding {
	char id[17];
	char *rule, *summary, *help;
	enum level level;
	const char *kind;    /* of the first place's item, or NULL */
	char *text, *detail; /* either may be NULL */
	enum excuse excuse;
	bool undecided;
	char *reason; /* for which it is acknowledged, or NULL */
	VEC(struct repo_place) places;
};

struct repo_verdict {
	char *top;
	struct git_base base;
	size_t skills, other_items;
	VEC(struct repo_finding) findings; /* the worst first */
	struct strings unexamined;	   /* each is "FILE: cause" */
};

/* Release the result either way. */
int repo_verdict_make(struct repo_verdict *v, const struct repo_request *q);
void repo_verdict_release(struct repo_verdict *v);

#endif
