/* One plugin, extension or package, as one harness sees it here. */
#ifndef LOAD_PLUGIN_H
#define LOAD_PLUGIN_H

#include "scanner/load/harness_config.h"

/* Owns its strings and values. */
struct plugin {
	char *name, *market; /* as the settings know it; `market` may be NULL */
	char *prefix;	     /* of its skills' names: the manifest's name */
	char *folder;
	char *bound; /* the real folder that no link may leave, or NULL */
	char *off;   /* why it does not load, or NULL */
	const struct manifest_form *form; /* NULL if it has no manifest */
	json_object *manifest;
	json_object *entry;   /* in its marketplace, or NULL */
	json_object *filters; /* the package's map in the settings, or NULL */
	bool project;
	bool unlocated;	   /* it is somewhere in `folder`, its marketplace's */
	bool by_default;   /* it is on unless it is switched off */
	bool switched_off; /* by name, in the settings */
};

/*
 * Reads the folder's manifest. Without a `name`, the plugin takes the
 * manifest's, or else the folder's.
 */
struct plugin *plugin_new(struct harness_config *h, const char *folder,
			  const char *name, const char *market);
void plugin_free(struct plugin *p);

/* NAME@MARKET, or the name alone. */
char *plugin_id(const struct plugin *p);

/* The first reason stands. */
void plugin_turn_off(struct plugin *p, const char *fmt, ...) PRINTF(2, 3);

/* The key in a manifest or a marketplace's entry with a wrong value. */
const char *plugin_wrong_field(const struct manifest_fields *fields,
			       json_object *o);

/* May the project add plugins and marketplaces of its own? */
bool plugin_trusts(const struct harness_config *h,
		   const struct project *project);

/*
 * Have too many plugins and paths been named, with `more` that `h` does not
 * hold? If so, says that in h->errors.
 */
bool plugin_limit_reached(struct harness_config *h, size_t more);

/* The type bits of what is at `path`, or 0. Notes the path as an input. */
mode_t plugin_probe(struct harness_config *h, const char *path);

#endif
