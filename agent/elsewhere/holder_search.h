/* Finds the items in a set of files that a revocation would refuse. */
#ifndef ELSEWHERE_HOLDER_SEARCH_H
#define ELSEWHERE_HOLDER_SEARCH_H

#include "agent/elsewhere/file_set.h"
#include "agent/elsewhere/item_paths.h"
#include "agent/revoke/check.h"
#include "scanner/tree/ignore.h"

/* What all searches share. */
struct holder_judge {
	struct revoke_check *check;
	const struct revocation *r;
	const struct ignore *ignore;
	bool lacks_text;  /* some of the revoked text is lost */
	int64_t deadline; /* by clock_steady() */
	/* The rest is zero at first. */
	struct table matches;  /* of each blob */
	struct table verdicts; /* of each item */
};

void holder_judge_release(struct holder_judge *judge);

/* The search of one repository, or of one folder. */
struct holder_search {
	struct holder_judge *judge;
	const struct item_scope *scope;
	const char *top;       /* where the files would be */
	struct file_sets sets; /* with any problem that it met */
	/* The rest is zero at first. */
	int64_t deadline;
	size_t steps;
	struct table searched; /* of struct entry_result, by tree and path */
};

void holder_search_release(struct holder_search *s);

/* A file that holds the source. */
struct holding_file {
	char *path;
	struct git_id id;
};

struct holding_files {
	struct holding_file *v;
	size_t n, cap;
};

/* Adds the holders below `top`, the top folder of a set. */
void holder_search_run(struct holder_search *s, struct file_set_entry top,
		       struct holding_files *out);
void holding_files_release(struct holding_files *list);

#endif
