/* Where each harness takes a hook, by rules/hooks.yaml. */
#ifndef SETUP_SITE_H
#define SETUP_SITE_H

#include "agent/setup/outline.h"

struct hook_site {
	char *harness;
	char *folder; /* exists if the harness is in use; NULL if not known */
	char *file;
	char *needs;  /* what is left for the user to do, or NULL */
	char *plugin; /* the template for `file`, or NULL if it is settings */
	/* For settings: */
	enum syntax syntax;
	char *event;
};

struct hook_sites {
	struct hook_site *v;
	size_t n, cap;
};

/* A user's entry replaces ours of the same name. Release either way. */
int sites_load(struct hook_sites *all, const char *user_dir);
void sites_release(struct hook_sites *all);

/* NULL, with a message, if there is none. */
const struct hook_site *sites_find(const struct hook_sites *all,
				   const char *harness);

#endif
