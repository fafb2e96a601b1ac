/* What one harness does with one item of the inventory. */
#ifndef REACH_LOAD_STATUS_H
#define REACH_LOAD_STATUS_H

#include "scanner/reach/harness_config.h"
#include "scanner/reach/inventory.h"

/* Best first. Down to STANDING_SHADOWED, it has a claim on its name. */
enum load_state {
	STANDING_OFFERED,
	STANDING_UNLISTED, /* the model can load it if it knows the name */
	STANDING_REFUSED,
	STANDING_USER_ONLY,
	STANDING_SHADOWED,
	STANDING_OFF,
	STANDING_BROKEN,    /* it is in the right place, with a fault */
	STANDING_MISPLACED, /* in one of the harness's roots */
	STANDING_FOREIGN,   /* in another root */
};

/* Owns its strings. */
struct load_status {
	const struct root_listing *shelf;
	const struct item *item;
	const struct site_root *root; /* NULL if it is foreign */
	enum load_state standing;
	char *name;	 /* that the harness knows it by */
	char *alias;	 /* another that works, or NULL */
	char *bare;	 /* the name without its plugin, or NULL */
	char *misnomer;	 /* one that people may use and that does not work */
	char *route;	 /* the path that leads to it */
	char *reason;	 /* unless it is offered */
	unsigned faults; /* that this harness minds */
};

/* Returns false, with nothing to release, if the item is no skill at all. */
bool load_status_init(struct load_status *o, const struct harness_config *h,
		      const struct site_root *root,
		      const struct root_listing *shelf,
		      const struct item *item);
void load_status_release(struct load_status *o);

/* Sets the standing, and takes over the reason. */
void load_status_demote(struct load_status *o, enum load_state standing,
			char *reason);

/* A command that makes it load by that name, or NULL. */
char *load_status_fix(const struct load_status *o,
		      const struct harness_config *h, const char *name);

/* A command that shows how two differ, or NULL. */
char *load_status_compare(const struct load_status *a,
			  const struct load_status *b);

#endif
