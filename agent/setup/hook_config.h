/* Where each harness takes a hook, by its profile or the user's hooks.yaml. */
#ifndef SETUP_HOOK_CONFIG_H
#define SETUP_HOOK_CONFIG_H

#include "agent/setup/config_tree.h"

/* One entry in a harness's settings. */
struct trigger {
	const char *harness; /* the site's */
	enum config_syntax syntax;
	char *event;
	char *matcher; /* of the tools that it is for, or NULL */
	bool gate;
};

/* A dotted key in the harness's settings, and the value that stops the hook. */
struct hook_switch {
	char *key, *off;
};

struct hook_site {
	char *harness;
	char *folder; /* exists if the harness is in use; NULL if not known */
	char *file;
	char *needs;   /* what is left for the user to do, or NULL */
	char *plugin;  /* the template for `file`, or NULL if it is settings */
	char *ungated; /* what the gate cannot deny, or NULL */
	/* For settings: the start of a session, and then the gate's. */
	VEC(struct trigger) triggers;
	VEC(struct hook_switch) switches;
	/* If either is given, one must show that the user trusts the hook. */
	char *trusted_by; /* a key in the settings */
	char *trusted_in; /* a file that then names it */
};

struct hook_sites {
	struct hook_site *v;
	size_t n, cap;
};

/* A user's entry replaces ours of the same name. Release either way. */
int sites_load(struct hook_sites *all, const char *user_dir);
void sites_release(struct hook_sites *all);

bool site_has_gate(const struct hook_site *site);

/* NULL, with a message, if there is none. */
const struct hook_site *sites_find(const struct hook_sites *all,
				   const char *harness);

#endif
