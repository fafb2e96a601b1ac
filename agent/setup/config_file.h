/* A harness's settings file, edited by dotted keys such as "hooks.Stop". */
#ifndef SETUP_CONFIG_FILE_H
#define SETUP_CONFIG_FILE_H

#include "agent/setup/config_edit.h"
#include "agent/setup/edit.h"

/* Requires a map, or nothing. Release the tree either way. */
int config_file_load(struct config_tree *tree, enum config_syntax syntax,
		     const char *file, struct span bytes);

/* Plans for the file to hold the tree's text, with any byte order mark kept. */
void config_file_save(struct edit *e, const struct config_tree *tree);

/* Plans to put back `old`, the backup; or without one, to remove the file. */
void config_file_restore(struct edit *e, const struct config_tree *old,
			 bool has_backup);

/* NULL if the file lacks the key. "" is the root. */
const struct yaml *config_file_get(const struct config_tree *tree,
				   struct span key);

/* The key without its last part. */
struct span config_key_parent(struct span key);

/* Requires that the key, as far as it exists, can be edited as a `type`. */
int config_file_check(const struct config_tree *tree, struct span key,
		      enum yaml_type type);

/*
 * Follows the key as far as the file has it, and adds the rest with `value`,
 * which it takes over. A map or list that is there gains the value's items.
 */
int config_file_add(struct config_tree *tree, struct span key,
		    json_object *value);

/*
 * Removes the key and each above it that has become empty, unless the backup
 * `old` has it. If the backup has it empty too, restores that spelling.
 */
int config_file_prune(struct config_tree *tree, const struct config_tree *old,
		      struct span key);

#endif
