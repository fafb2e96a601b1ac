/* Which revision of a pack brought a version, or some lines of it. */
#ifndef REPORT_SHIPPED_H
#define REPORT_SHIPPED_H

#include "agent/store/pack.h"

/* What the record says of packs. It is read at the first question. */
struct shipments {
	struct store *store;
	bool read;
	struct tenures tenures;
	struct packs installed;
	struct table installs; /* of struct install_history, by number */
	struct map answers;    /* to revision_has(), plus 1 */
};

/* Borrows from the shipments. */
struct shipment {
	const struct pack *revision; /* NULL if no pack brought it */
	bool update;		     /* the pack was installed without it */
};

void shipments_init(struct shipments *all, struct store *s);
void shipments_release(struct shipments *all);

/*
 * `lines` are trimmed, and may be none. If an earlier revision had them in any
 * one file, they came with that. A commit that was made here ships nothing.
 */
struct shipment shipment_of(struct shipments *all, const struct version *v,
			    const struct strings *lines);

/* A finding in a plugin's hooks and scripts. */
struct plugin_hit {
	const char *id, *file;
	struct strings lines; /* trimmed; none in a binary file */
};

/* The same for that, by the folders that are left, or else by the notes. */
struct shipment shipment_of_file(struct shipments *all, const struct pack *p,
				 const struct plugin_hit *hit);

/* Is the version in a plugin's folder that an update has put out of use? */
bool shipments_left_behind(struct shipments *all, const struct version *v);

#endif
