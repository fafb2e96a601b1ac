/* One search for what would bring a source back, and what its parts share. */
#ifndef ELSEWHERE_SEARCH_H
#define ELSEWHERE_SEARCH_H

#include "agent/elsewhere/elsewhere.h"
#include "agent/elsewhere/holder_search.h"
#include "agent/store/pack.h"

/* A repository, with all its work trees. */
struct known_repository {
	char *common;
	char *name; /* the folder of its main work tree */
	struct strings tops;
	struct item_scope scope;
	bool has_items; /* false for a mere marketplace */
	/* Once it has been searched: */
	bool tracks; /* the branches that a pull takes were all read */
	struct strings pulled; /* the holders on those */
};

/* A folder on this machine that an install's next update would copy. */
struct upstream_folder {
	const struct pack *pack;
	char *path;
	const struct known_repository *clone; /* around it, or NULL */
	const char *at;			      /* its path in that */
};

struct elsewhere_search {
	struct elsewhere *out;
	const struct settings *settings;
	struct store *store;
	struct holder_judge judge;
	struct item_paths paths;
	struct packs installs;
	VEC(struct upstream_folder) upstreams;
	VEC(struct known_repository *) repositories;
	struct table by_common, by_top; /* the same */
};

void elsewhere_note_unsearched(struct elsewhere *out, const char *repository,
			       const char *reason);

/* In refs.c. `top` is set to the work tree around the real path. */
struct known_repository *elsewhere_add_repository(struct elsewhere_search *s,
						  const char *path,
						  const char **top);
void elsewhere_search_repository(struct elsewhere_search *s,
				 struct known_repository *repo);

/* In upstream.c: before, and after, the repositories are searched. */
void elsewhere_find_upstreams(struct elsewhere_search *s);
void elsewhere_name_packs(struct elsewhere_search *s,
			  const struct affected *affected);

#endif
