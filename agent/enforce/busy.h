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
	bool git, all_trees;	/* the latter if it acts on other work trees */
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

/*
 * Returns why the item must be left alone for now, for the caller to free; or
 * NULL. It has been waiting for `waited` ms. If nothing but a recent write
 * stands in the way, `quiet_in` gets the time until that is over, and else 0.
 */
char *busy_reason(struct busy *b, const struct version *v, int64_t waited,
		  int64_t *quiet_in);

#endif
