/* Finds out whether git, an installer or another program is at an item. */
#ifndef ENFORCE_BUSY_H
#define ENFORCE_BUSY_H

#include "agent/config/settings.h"
#include "agent/store/pack.h"
#include "scanner/git/layout.h"
#include "scanner/source/action.h"

/* Milliseconds without a write, after which a program counts as done. */
#define BUSY_QUIET 400

/* A process that may be changing items. Owns its strings. */
struct actor {
	char *name; /* for output */
	char *cwd;
	int64_t started;
	struct action action;
	bool updates;	     /* it is a script that is named like an updater */
	bool git, all_trees; /* the latter if it acts on other work trees */
	struct git_layout tree; /* where git runs */
};

/* One look at the machine, for several items. */
struct busy {
	const struct settings *settings;
	struct store *store;
	struct packs packs;
	VEC(struct actor) actors;
	bool listed;	     /* `actors` is filled in */
	struct table writes; /* what each walk found, by its path */
};

void busy_init(struct busy *b, const struct settings *settings,
	       struct store *s);
void busy_release(struct busy *b);

/* All zeros if the item is free. */
struct busy_wait {
	char *reason;	  /* the caller frees it */
	bool unlimited;	  /* git waits for the user, however long that takes */
	int64_t quiet_in; /* if only a recent write is in the way: until it is
			     old */
};

/* Programs have held the item up for `waited` ms already. */
struct busy_wait busy_check(struct busy *b, const struct version *v,
			    int64_t waited);

#endif
