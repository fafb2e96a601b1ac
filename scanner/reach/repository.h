/*
 * Every route in a repository, in whichever folder a session starts, and what
 * each harness makes of it.
 */
#ifndef REACH_REPOSITORY_H
#define REACH_REPOSITORY_H

#include "scanner/reach/reach.h"

/* Best first, after the first. */
enum route_state {
	ROUTE_UNSEEN, /* the harness finds no route there */
	ROUTE_WORKS,
	ROUTE_MISSING,
	ROUTE_DUPLICATE,
	ROUTE_DARK,
	ROUTE_GONE,
};

struct route_outcome {
	enum route_state state;
	bool user_only; /* that is why it is dark */
	char *reason;	/* with relative paths; or NULL */
};

struct harness_outcomes {
	struct route_outcome here;
	struct route_outcome installed; /* with the repository's packs */
};

/* One name on one line of one real file. */
struct repository_route {
	char *file; /* relative */
	size_t line;
	uint64_t wording; /* as in struct mention */
	char *name;
	bool by_path, firm, in_skill;
	struct harness_outcomes by[]; /* one for each profile */
};

struct repository_routes {
	VEC(struct repository_route *) list; /* by file, then by line */
	size_t harnesses;
	bool *used;	       /* for each profile: are there signs of it? */
	struct table names;    /* of all skills, to their relative paths */
	struct strings unread; /* each is "FILE: cause" */
};

/*
 * Of `options`, only the profiles, the keywords and `ignore` count. `files` are
 * relative to `dir`. A name that only `before` has is gone; that may be NULL.
 */
void repository_routes_find(struct repository_routes *out,
			    const struct reach_options *options,
			    const char *dir, const struct strings *files,
			    const struct repository_routes *before);
void repository_routes_release(struct repository_routes *routes);

#endif
