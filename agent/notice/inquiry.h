/* A look at what harnesses can reach, with the rules and the record at hand. */
#ifndef NOTICE_INQUIRY_H
#define NOTICE_INQUIRY_H

#include "agent/config/settings.h"
#include "agent/store/store.h"
#include "scanner/reach/reach.h"

struct inquiry {
	struct reach reach;
	struct profiles profiles;
	struct cues cues;
	struct ignore ignore;
	struct strings routes;
	struct store *store;
	struct table names; /* that skills in the record have had */
};

/* Reads the rules. Close it either way, and do not move it. */
int inquiry_load(struct inquiry *q, const struct settings *settings);

/* `routes` is as in SKILLTRAIL_ROUTES. It and the store may be NULL. */
void inquiry_open(struct inquiry *q, struct store *s, const char *cwd,
		  const char *routes, bool repository_only);
void inquiry_close(struct inquiry *q);

/* The index of its profile, or -1 after saying that there is none. */
int inquiry_harness(const struct inquiry *q, const char *name);

/* Adds a file's path as seen from the working directory. */
void inquiry_path(const struct inquiry *q, struct buf *out, const char *path);

#endif
