/* The places of the user or of one project, and when to look for them again. */
#ifndef RECORD_SITE_H
#define RECORD_SITE_H

#include "scanner/load/load_places.h"

struct site {
	char *dir; /* NULL for the user's */
	/* A project's leave out those that the user's have. */
	struct load_places places;
	bool unwalked;	  /* its files have never been looked for */
	int64_t surveyed; /* by the wall clock */
	/* The inputs in the mirror and on the disk, if checked since then: */
	bool checked;
	uint64_t state, stamp;
	uint64_t shared; /* from site_shared_stamp(), as projects last saw it */
};

struct site *site_new(const char *dir);
void site_free(struct site *site);

/*
 * Works the places out from the disk. `user` is NULL for the user's own site.
 * Returns whether they differ from before.
 */
bool site_survey(struct site *site, const struct site *user,
		 const struct profiles *profiles, struct documents *documents);

/* Has the mirror watch the inputs. Has one changed since the survey? */
bool site_is_stale(struct site *site, struct mirror *m);

/*
 * A hash of the user's inputs that projects depend on too, which the mere names
 * in a root of skills are not. 0 if one has changed since the survey.
 */
uint64_t site_shared_stamp(const struct site *user, struct mirror *m);

bool site_holds_file(const struct site *site, const char *path);

#endif
