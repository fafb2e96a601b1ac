/* Where each harness takes a hook, by its profile or the user's hooks.yaml. */
#ifndef SETUP_HOOK_CONFIG_H
#define SETUP_HOOK_CONFIG_H

#include "agent/setup/config_edit.h"

/* One entry that `setup` adds to a harness's settings file. */
struct hook_trigger {
	const char *harness; /* borrowed from the hook_config */
	enum config_syntax syntax;
	char *event;
	char *matcher; /* selects the tools that run the hook, or NULL */
	bool gate;
};

/* A dotted key in the harness's settings, and the value that stops the hook. */
struct hook_switch {
	char *key, *off;
};

struct hook_config {
	char *harness;
	char *folder; /* exists if the harness is in use; NULL if not known */
	char *file;
	char *needs;   /* what is left for the user to do, or NULL */
	char *plugin;  /* the template for `file`; NULL for a settings file */
	char *ungated; /* what the gate cannot deny, or NULL */
	/* In a settings file: the session's start, then the gate's events. */
	VEC(struct hook_trigger) triggers;
	VEC(struct hook_switch) switches;
	/* If either is given, one must show that the user trusts the hook. */
	char *trusted_by; /* a key in the settings */
	char *trusted_in; /* a file that names the hook once it is trusted */
};

struct hook_configs {
	struct hook_config *v;
	size_t n, cap;
};

/* A user's entry replaces the built-in one. Release the list either way. */
int hook_configs_load(struct hook_configs *all, const char *user_dir);
void hook_configs_release(struct hook_configs *all);

bool hook_config_in_use(const struct hook_config *config);
bool hook_config_has_gate(const struct hook_config *config);

/* Raises an error and returns NULL if there is no such harness. */
const struct hook_config *hook_configs_find(const struct hook_configs *all,
					    const char *harness);

#endif
