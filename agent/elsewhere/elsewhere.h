/*
 * What would bring a revoked source back: git's branches, stashes and index,
 * and the packs whose next update would. Nothing is fetched.
 */
#ifndef ELSEWHERE_ELSEWHERE_H
#define ELSEWHERE_ELSEWHERE_H

#include "agent/config/settings.h"
#include "agent/revoke/affected.h"

enum elsewhere_kind {
	ELSEWHERE_BRANCH,
	ELSEWHERE_DETACHED, /* a work tree's HEAD, which is on no branch */
	ELSEWHERE_INDEX,
	ELSEWHERE_STASH,
	ELSEWHERE_REMOTE, /* a remote-tracking branch */
	ELSEWHERE_PACK,
	ELSEWHERE_KINDS
};

const char *elsewhere_kind_name(enum elsewhere_kind kind);

/* Owns its strings, of which all but `name` may be NULL. */
struct holding {
	enum elsewhere_kind kind;
	char *name;
	char *repository; /* its folder; for a pack, its upstream's */
	char *work_tree;  /* that has it checked out, or whose index it is */
	struct strings paths;
	/* For a pack: */
	char *source, *revision;
	bool presumed; /* it came from there, and upstream could not be seen */
};

/* Owns its strings. `repository` is NULL if none at all was searched. */
struct repository_gap {
	char *repository, *reason;
};

/* All zeros is empty. */
struct elsewhere {
	struct holding *v;
	size_t n, cap;
	VEC(struct repository_gap) unsearched;
};

/* `c` must have all of the revoked text. It raises no error of its own. */
void elsewhere_find(struct elsewhere *out, const struct settings *settings,
		    struct revoke_check *c, const struct revocation *r,
		    const struct affected *affected);
void elsewhere_release(struct elsewhere *list);

/* Sets "elsewhere" and "not_searched". */
void elsewhere_encode(json_object *o, const struct elsewhere *list);

#endif
