/*
 * Where a harness loads from, by its profile, its settings and its plugins'
 * manifests. `reach` judges by this, and load_places.h gives it to the watcher.
 */
#ifndef LOAD_HARNESS_CONFIG_H
#define LOAD_HARNESS_CONFIG_H

#include "scanner/base/json.h"
#include "scanner/load/project.h"
#include "scanner/tree/pattern.h"

/* The most paths that are taken from one setting. */
#define SETTING_PATHS_MAX 256

/* A root as one harness reads it here. Owns all that is not const. */
struct harness_root {
	char *path;
	struct layout layout;
	bool project, untrusted;
	bool file;	    /* `path` is one NAME.md, and no folder */
	const char *off_by; /* the variable that turns it off, or NULL */
	/* The rest is for a plugin's root, and is otherwise all zeros. */
	const struct plugin *owner;
	const char *plugin, *market; /* the owner's */
	const char *off;  /* why it is passed over, as a constant; or NULL */
	const char *name; /* that the owner's manifest gives its one item */
	char *only;	  /* a pattern for the items that count, or NULL */
	bool single;	  /* it is itself a skill, known by its declared name */
};

struct settings_file {
	char *path;
	json_object *root;
	const char *group; /* the profile's, or NULL */
	bool project;
};

/* Settings that the harness passes over whole. */
struct ignored_file {
	char *path;
	const char *reason;
};

struct harness_config {
	const struct profile *profile;
	VEC(struct ignored_file) ignored;
	VEC(struct settings_file) files; /* the last counts most */
	VEC(struct harness_root) roots;	 /* the first wins */
	VEC(struct plugin *) plugins;	 /* on or off; see plugin.h */
	struct strings instructions;	 /* paths of instruction files */
	struct file_patterns patterns;	 /* for every file that it may obey */
	struct strings errors;		 /* what could not be read, and why */
	/* The files and folders whose change could change any of this. */
	struct strings inputs;
	struct strings link_targets; /* where any link may lead */
	char *distrust; /* why the project's roots are not read, or NULL */
	char *agent;	/* the id of the agent, if the harness has several */
	/*
	 * A repository that is judged for any machine, or NULL. What is above
	 * it has no say, and what a skill needs of the machine counts as met.
	 */
	const char *repository;
	struct documents *documents;	  /* borrowed */
	struct table root_set, input_set; /* so that neither list repeats */
	size_t manifest_values; /* counted for plugin_limit_reached() */
};

void harness_config_init(struct harness_config *h,
			 const struct project *project,
			 const struct profile *p);
void harness_config_release(struct harness_config *h);

/* The rest is for the parts that fill it in. */

void settings_file_release(struct settings_file *file);

/*
 * Notes an input: a file's content, a folder's list of names, or for a path
 * that ends in '*', the names that fit it.
 */
void harness_config_depend(struct harness_config *h, const char *path);

/* Returns a new reference, or else adds to h->errors and returns NULL. */
json_object *harness_config_read(struct harness_config *h, const char *path);
json_object *harness_config_read_json5(struct harness_config *h,
				       const char *path);

/*
 * Call this before taking one more path from a setting that has given `count`.
 * If that would be too many, it adds to h->errors.
 */
bool harness_config_lists_too_many(struct harness_config *h, const char *key,
				   size_t count);

/* May a path that is the same in every project be left to FOR_USER? */
bool harness_config_omits_user(const struct harness_config *h,
			       const struct project *project);

/*
 * To search the whole home directory would stall a session and the watcher, and
 * store what is private. For a folder that holds it, and for a pattern that
 * descends from one, these add to h->errors and return false.
 */
bool harness_config_may_search(struct harness_config *h, const char *folder);
bool harness_config_may_expand(struct harness_config *h, const char *pattern);

/* Copies `path` and `only`. A root that is there already keeps its place. */
void harness_config_add_root(struct harness_config *h,
			     struct harness_root root);

#endif
