/* What one harness does with one item of the inventory. */
#ifndef REACH_LOAD_STATUS_H
#define REACH_LOAD_STATUS_H

#include "scanner/reach/harness_config.h"
#include "scanner/reach/inventory.h"

/* Best first. Down to LOAD_SHADOWED, a skill has a claim on its name. */
enum load_state {
	LOAD_OFFERED,
	LOAD_UNLISTED, /* the model can load it if it knows the name */
	LOAD_REFUSED,
	LOAD_USER_ONLY,
	LOAD_SHADOWED,
	LOAD_OFF,
	LOAD_BROKEN,	/* it is in the right place, with a fault */
	LOAD_MISPLACED, /* in one of the harness's roots */
	LOAD_FOREIGN,	/* in another root */
};

/* Owns its strings. */
struct load_status {
	const struct root_listing *listing;
	const struct item *item;
	const struct harness_root *root; /* NULL if it is foreign */
	enum load_state state;
	char *name;	 /* that the harness knows it by */
	char *alias;	 /* another that works, or NULL */
	char *bare;	 /* the name without its plugin, or NULL */
	char *misnomer;	 /* one that people may use and that does not work */
	char *route;	 /* the path that leads to it */
	char *reason;	 /* unless it is offered */
	unsigned faults; /* that are fatal in this harness */
};

/* Returns false, with nothing to release, if the item is no skill at all. */
bool load_status_init(struct load_status *o, const struct harness_config *h,
		      const struct harness_root *root,
		      const struct root_listing *listing,
		      const struct item *item);
void load_status_release(struct load_status *o);

/* Sets the state, and takes over the reason. */
void load_status_demote(struct load_status *o, enum load_state state,
			char *reason);

/* A command that makes it load by that name, or NULL. */
char *load_status_fix(const struct load_status *o,
		      const struct harness_config *h, const char *name);

/* A command that shows how two differ, or NULL. */
char *load_status_compare(const struct load_status *a,
			  const struct load_status *b);

#endif
