/* Adding skilltrail-hook to a harness, and taking it out again. */
#ifndef SETUP_HOOK_H
#define SETUP_HOOK_H

#include "agent/setup/edit.h"
#include "agent/setup/hook_config.h"

#define HOOK_NAME "skilltrail-hook"

enum gate_change { GATE_KEEP, GATE_ADD, GATE_REMOVE };

/*
 * Opens an edit of the harness's file and plans it. `program` is the hook's
 * absolute path. With `undo` and GATE_REMOVE, only the gate is removed. Release
 * the edit either way.
 */
int hook_plan(struct edit *e, const struct hook_config *config,
	      const char *program, bool undo, enum gate_change gate);

/* One hook, as a harness has it now. */
struct hook_entry {
	const struct hook_trigger *trigger; /* NULL for a plugin */
	char *command; /* for a plugin, the program; NULL if there is no hook */
	char *matcher; /* or NULL */
	json_object *members; /* the hook's own settings, such as a timeout */
	size_t group, index;  /* its position among the hooks of its event */
	bool ours;	      /* `setup` wrote the command */
};

/* One entry for each trigger, or one for a plugin. The first is the notice. */
struct hook_entries {
	struct hook_entry *v;
	size_t n, cap;
	bool gate; /* some part of the gate is there */
};

/* Fails if the file cannot be read or parsed. Release the list either way. */
int hook_find(const struct hook_config *config, struct hook_entries *found);
void hook_entries_release(struct hook_entries *found);

#endif
