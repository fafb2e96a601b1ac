/* What has happened to items since the last notice, sorted for telling. */
#ifndef NOTICE_RECENT_H
#define NOTICE_RECENT_H

#include "agent/notice/composer.h"
#include "agent/pack/update.h"

/* One item's change. `from` is all zeros if it is new; `to` may be a removal.
 */
struct recent_item {
	struct version from, to;
};

struct recent_items {
	struct recent_item *v;
	size_t n, cap;
};

/* Items that came together: by the pulls of one work tree, or from a source. */
struct recent_group {
	char *place;
	struct recent_items items;
};

struct recent_groups {
	struct recent_group *v;
	size_t n, cap;
};

/* An install, or all the updates of one pack. */
struct recent_update {
	struct packs revisions;
	struct update update;
};

struct recent_changes {
	struct recent_groups pulls;
	VEC(struct recent_update) updates;
	struct recent_groups replaced; /* by skills from another source */
	struct recent_items written;   /* by sessions */
	struct recent_items removed;   /* the user's own, which git lacks */
	struct packs packs;	       /* the latest state of each install */
};

/* Finds what is news in this project, for this harness. */
void recent_get(struct recent_changes *out, const struct composer *c);
void recent_release(struct recent_changes *r);

#endif
