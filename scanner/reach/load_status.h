/* What one harness does with one item of the inventory. */
#ifndef REACH_LOAD_STATUS_H
#define REACH_LOAD_STATUS_H

#include "scanner/load/harness_config.h"
#include "scanner/reach/inventory.h"

/* Best first. Down to LOAD_SHADOWED, a skill competes for its name. */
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
	const struct inventory_item *item;
	const struct harness_root *root; /* NULL for LOAD_FOREIGN */
	/* As the harness reads it; borrowed. NULL if there is no file. */
	const struct frontmatter *front;
	enum load_state state;
	char *name;	  /* that the harness knows the skill by */
	char *alias;	  /* another name that works, or NULL */
	char *bare;	  /* the name without its plugin, or NULL */
	char *wrong_name; /* a likely name that does not work, or NULL */
	char *path;	  /* the root's path joined to the item's */
	char *reason;	  /* for the state; NULL for LOAD_OFFERED */
	unsigned faults;  /* of its front matter, if fatal in this harness */
};

/*
 * Returns false, with nothing to release, if the item is no skill at all.
 * `mended` has a bit for each fault of its front matter to take as gone.
 */
bool load_status_init(struct load_status *skill, const struct harness_config *h,
		      const struct harness_root *root,
		      const struct root_listing *listing,
		      const struct inventory_item *item, unsigned mended);
void load_status_release(struct load_status *skill);

/*
 * Why the harness rejects a file of this size and front matter, or NULL.
 * `faults` are those of the front matter that are fatal.
 */
char *load_content_problem(const struct profile *p,
			   const struct frontmatter *front, unsigned faults,
			   int64_t size);

/* Sets the state, and takes over the reason. */
void load_status_demote(struct load_status *skill, enum load_state state,
			char *reason);

#endif
