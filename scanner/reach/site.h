/* Where a session would start, and what a harness makes of that place. */
#ifndef REACH_SITE_H
#define REACH_SITE_H

#include "scanner/base/json.h"
#include "scanner/tree/profile.h"

struct site {
	struct strings dirs;  /* the working directory, and each above it */
	size_t top;	      /* the repository's among them, or dirs.n */
	bool repository_only; /* nothing of the user's own counts */
};

void site_init(struct site *s, const char *cwd, bool repository_only);
void site_release(struct site *s);

/* Adds a path as it is, or a relative one in each folder searched, nearest
 * first. */
void site_paths(const struct site *s, const char *pattern, enum search search,
		struct strings *out);

/* A root as one harness reads it here. Owns its strings. */
struct site_root {
	char *path;
	struct layout layout;
	bool project, untrusted;
	char *plugin, *market; /* or NULL */
};

struct settings_file {
	char *path;
	json_object *root;
};

/* One harness at a site. */
struct setting {
	const struct profile *profile;
	VEC(struct settings_file) files; /* the last counts most */
	VEC(struct site_root) roots;	 /* the first wins */
	struct strings instructions;	 /* the files that it reads */
	struct strings troubles;	 /* what could not be read, and why */
};

void setting_init(struct setting *h, const struct site *s,
		  const struct profile *p);
void setting_release(struct setting *h);

#endif
