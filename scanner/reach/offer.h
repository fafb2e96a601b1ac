/* What one harness does with one item of the inventory. */
#ifndef REACH_OFFER_H
#define REACH_OFFER_H

#include "scanner/reach/inventory.h"
#include "scanner/reach/setting.h"

/* Best first. Down to STANDING_SHADOWED, it has a claim on its name. */
enum standing {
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
struct offer {
	const struct shelf *shelf;
	const struct item *item;
	const struct site_root *root; /* NULL if it is foreign */
	enum standing standing;
	char *name;	 /* that the harness knows it by */
	char *alias;	 /* another that works, or NULL */
	char *bare;	 /* the name without its plugin, or NULL */
	char *misnomer;	 /* one that people may use and that does not work */
	char *route;	 /* the path that leads to it */
	char *reason;	 /* unless it is offered */
	unsigned faults; /* that this harness minds */
};

/* Returns false, with nothing to release, if the item is no skill at all. */
bool offer_init(struct offer *o, const struct setting *h,
		const struct site_root *root, const struct shelf *shelf,
		const struct item *item);
void offer_release(struct offer *o);

/* Sets the standing, and takes over the reason. */
void offer_demote(struct offer *o, enum standing standing, char *reason);

/* A command that makes it load by that name, or NULL. */
char *offer_fix(const struct offer *o, const struct setting *h,
		const char *name);

/* A command that shows how two differ, or NULL. */
char *offer_compare(const struct offer *a, const struct offer *b);

#endif
