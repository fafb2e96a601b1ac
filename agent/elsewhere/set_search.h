/* Finds the items in a set of files that a revocation would refuse. */
#ifndef ELSEWHERE_SET_SEARCH_H
#define ELSEWHERE_SET_SEARCH_H

#include "agent/elsewhere/file_set.h"
#include "agent/elsewhere/item_paths.h"
#include "agent/revoke/check.h"
#include "scanner/tree/ignore.h"

/* What all searches share. */
struct set_judge {
	struct revoke_check *check;
	const struct revocation *r;
	const struct ignore *ignore;
	bool lacks_text;  /* some of the revoked text is lost */
	int64_t deadline; /* by clock_steady() */
	/* The rest is zero at first. */
	struct table matches;  /* of each blob */
	struct table verdicts; /* of each item */
};

void set_judge_release(struct set_judge *judge);

/* The search of one repository, or of one folder. */
struct set_search {
	struct set_judge *judge;
	const struct item_scope *scope;
	const char *top; /* where the files would be */
	struct file_sets
		sets; /* it has the problem, if the search fell short */
	/* The rest is zero at first. */
	int64_t deadline;
	size_t steps;
	struct table searched; /* of struct set_result, by tree and path */
};

void set_search_release(struct set_search *s);

/* A file that holds the source. */
struct set_holder {
	char *path;
	struct git_id id;
};

struct set_holders {
	struct set_holder *v;
	size_t n, cap;
};

/* Adds the holders below `top`, the top folder of a set. */
void set_search_run(struct set_search *s, struct set_entry top,
		    struct set_holders *out);
void set_holders_release(struct set_holders *list);

#endif
