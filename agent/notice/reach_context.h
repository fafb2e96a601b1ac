/* Sets up `reach` with the rules, and with what the record knows of skills. */
#ifndef NOTICE_REACH_CONTEXT_H
#define NOTICE_REACH_CONTEXT_H

#include "agent/config/settings.h"
#include "agent/store/store.h"
#include "scanner/reach/reach.h"

struct reach_context {
	struct reach_options options; /* may be changed before opening */
	struct reach reach;
	struct profiles profiles;
	struct keywords keywords;
	struct ignore ignore;
	struct strings routes;
	struct store *store;
	struct table names; /* that skills in the record have had */
	bool departed;	    /* the history of one has been looked into */
};

/* Reads the rules. Close the context even on failure, and do not move it. */
int reach_context_load(struct reach_context *c,
		       const struct settings *settings);

/* `routes` is as in SKILLTRAIL_ROUTES. Both it and the store may be NULL. */
void reach_context_open(struct reach_context *c, struct store *s,
			const char *cwd, const char *routes,
			bool repository_only);
void reach_context_close(struct reach_context *c);

/* Did the skill that a GONE route names go with a switch of branch? */
bool reach_context_put_away(const struct reach_context *c, const char *name);

/* The index of the harness's profile. Fails if there is none. */
int reach_context_harness(const struct reach_context *c, const char *name);

/* Adds a file's path as seen from the working directory. */
void reach_context_path(const struct reach_context *c, struct buf *out,
			const char *path);

#endif
