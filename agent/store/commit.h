/* The chain's commit entries: the git commit that brought a version. */
#ifndef STORE_COMMIT_H
#define STORE_COMMIT_H

#include "agent/store/version.h"

#define ENTRY_COMMIT "commit"

/* Owns its strings. All zeros is no commit. */
struct commit {
	char *repository; /* its remote, or else its path */
	char *id;
	char *author; /* "Name <mail>", or NULL if that is not known */
	int64_t time; /* the author's date, or 0 */
	bool exact;   /* if not, an earlier commit may have made the change */
};

void commit_release(struct commit *c);

/* From the body of an entry, or from a commit of scanner/git/history.h. */
void commit_decode(struct commit *c, json_object *body);

/* Chains it, unless the version has a commit of its own already. */
void commit_put(struct store *s, int64_t skill, int64_t version,
		const struct commit *c);

/*
 * A checkout without a commit of its own has that of its basis. Returns false,
 * with `c` zeroed, if there is none.
 */
bool commit_get(struct store *s, const struct version *v, struct commit *c);

/* For output. Sets "git", to null if `c` is NULL or no commit. */
void commit_describe(json_object *o, const struct commit *c);

/* For output. Adds a short id and the author's name. */
void commit_format(struct buf *out, const struct commit *c);

#endif
