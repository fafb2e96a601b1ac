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
	bool fails_closed; /* the harness denies the call if the hook fails */
};

/* A dotted key in the harness's settings, and the value that stops the hook. */
struct hook_switch {
	char *key, *off;
};

struct hook_switches {
	struct hook_switch *v;
	size_t n, cap;
};

/* What a harness's JSON5 settings must have before it runs our plugin. */
struct plugin_settings {
	char *file;	      /* NULL if it needs nothing */
	char *entry;	      /* the key of the plugin's own map */
	struct strings flags; /* keys in that map, to be set to true */
	char *allowed; /* the key of a list of the only plugins; or NULL */
	char *include; /* the key that brings in another file; or NULL */
};

/* How a harness records that the user trusts a hook. Any may be NULL. */
struct hook_trust {
	char *key; /* in the settings */
	/*
	 * If set, the key holds a hash of these members; values are defaults.
	 */
	json_object *hashed;
	char *file;	/* names each hook that is trusted */
	char *list;	/* in that file, a list of events with commands */
	char *variable; /* trusts every hook */
};

/* The hook in one folder. A harness with several profiles has one for each. */
struct hook_config {
	char *harness;
	char *folder;  /* exists if the harness is in use; NULL if not known */
	bool extra;    /* one of `more_folders` */
	bool separate; /* `file` has all the settings that count here */
	char *file;
	char *needs;   /* what is left for the user to do, or NULL */
	char *ungated; /* what the gate cannot deny, or NULL */

	/* In a settings file: the session's start, then the gate's events. */
	VEC(struct hook_trigger) triggers;

	char *plugin; /* the template for `file`; NULL for a settings file */
	char *manifest, *manifest_file; /* a template and its path, or NULL */
	struct plugin_settings enable;

	struct strings settings; /* a project's files that only hooks heed */
	struct hook_switches switches;
	struct strings variables; /* each stops the hook if it is true */
	struct strings policies;  /* the administrator's files */
	struct hook_switches policy_switches; /* count only in those */
	bool needs_trusted_folder;
	struct hook_trust trust;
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

/* The harness's first entry. If there is none, raises an error: NULL. */
const struct hook_config *hook_configs_find(const struct hook_configs *all,
					    const char *harness);

#endif
