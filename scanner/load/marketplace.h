/* A marketplace: a list of plugins, in a clone or in a local folder. */
#ifndef LOAD_MARKETPLACE_H
#define LOAD_MARKETPLACE_H

#include "scanner/load/plugin.h"

/* Owns its strings and its list. */
struct marketplace {
	char *name;
	char *folder;	      /* or NULL */
	json_object *list;    /* NULL if there is none to judge by */
	struct table entries; /* those of the list, by name */
	char *fault;	      /* why none of its plugins loads, or NULL */
	bool local;	      /* its plugins are read where they lie */
	bool broken; /* it is local, and its list is there but has no entries */
};

/* `known` is the content of the profile's `markets.known`, or NULL. */
void marketplace_init(struct marketplace *m, struct harness_config *h,
		      const struct project *project, json_object *known,
		      const char *name);
void marketplace_release(struct marketplace *m);

/* The plugin's entry, borrowed; or NULL. */
json_object *marketplace_entry(const struct marketplace *m, const char *plugin);

/* The folder that an entry names within the marketplace, or NULL. */
char *marketplace_source(const struct marketplace *m, json_object *entry);

#endif
