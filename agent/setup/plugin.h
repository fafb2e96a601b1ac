/* For a harness whose hooks are code: our plugin, and the settings for it. */
#ifndef SETUP_PLUGIN_H
#define SETUP_PLUGIN_H

#include "agent/setup/hook.h"

/* Each opens an edit and plans it, as hook_plan() does. */
int plugin_plan(struct edit *e, const struct hook_config *config,
		const char *program, bool undo, enum gate_change gate);
int plugin_plan_manifest(struct edit *e, const struct hook_config *config,
			 bool undo);

/* Returns 1 and plans nothing if those settings come from an included file. */
int plugin_plan_settings(struct edit *e, const struct hook_config *config,
			 bool undo);

/* The plugin's name, which is the last part of its entry's key. */
const char *plugin_name(const struct plugin_settings *s);

/* Says what to put in such settings by hand. The caller frees the text. */
char *plugin_settings_by_hand(const struct hook_config *config);

/* The program that a plugin with this text runs, to be freed; or NULL. */
char *plugin_program(struct span text);
bool plugin_has_gate(struct span text);

#endif
