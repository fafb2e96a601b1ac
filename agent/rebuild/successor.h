/* Makes a skill's files anew, without the revoked lines. */
#ifndef REBUILD_SUCCESSOR_H
#define REBUILD_SUCCESSOR_H

#include "agent/change/plan.h"
#include "agent/config/settings.h"
#include "agent/rebuild/revoked_lines.h"

struct successor {
	struct revoked_lines *revoked;
	struct plan *plan; /* holds the new content */
	struct tree tree;
	struct linemap map;   /* in the order of the tree */
	struct table removed; /* the lines that were taken out, trimmed */
	struct strings known; /* the paths that its lines may refer to */
	size_t before, kept, put_back; /* counts of lines that are not blank */
	size_t broken; /* code blocks and scripts that lost only some lines */
};

/* Makes the successor of the version in `revoked`. Borrows both arguments. */
void successor_init(struct successor *s, struct revoked_lines *revoked,
		    struct plan *plan);
void successor_release(struct successor *s);

/* Creates the folder `dir`, and writes the successor's files to it. */
int successor_write(const struct successor *s, const char *dir);

/* Replaces the successor's files with those that the user edited in `dir`. */
int successor_read(struct successor *s, const struct settings *settings,
		   const char *dir);

#endif
