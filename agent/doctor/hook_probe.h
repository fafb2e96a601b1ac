/* One harness's hooks while they are being checked, with its settings. */
#ifndef DOCTOR_HOOK_PROBE_H
#define DOCTOR_HOOK_PROBE_H

#include "agent/setup/hook.h"
#include "scanner/load/harness_config.h"

struct hook_probe {
	const struct hook_config *config;
	struct hook_entries entries;
	struct documents documents;
	struct project project;
	struct harness_config harness; /* as read in this directory */
	/* The last counts most. The administrator's start at `policy`. */
	VEC(struct settings_file) files;
	size_t policy;
};

/* Reads the settings. `profile` may be NULL. See harness.errors afterwards. */
void hook_probe_read(struct hook_probe *p, const struct profile *profile);
void hook_probe_release(struct hook_probe *p);

/*
 * The file whose settings switch this hook off, or NULL. `policy` looks only in
 * the administrator's.
 */
const char *hook_switched_off(const struct hook_probe *p,
			      const struct hook_entry *e,
			      const struct hook_switch *s, bool policy);

/* Do the settings, with what they include, have all that `enable` names? */
bool hook_plugin_is_enabled(const struct hook_probe *p);

enum hook_standing {
	HOOK_TRUSTED,
	HOOK_UNTRUSTED,
	HOOK_CHANGED, /* since the user trusted it */
};

enum hook_standing hook_standing(struct hook_probe *p,
				 const struct hook_entry *e);

/* Is the variable set to a word that means yes? */
bool variable_is_true(const char *name);

#endif
