/* From what a person types to packs. */
#ifndef STORE_PACK_SELECT_H
#define STORE_PACK_SELECT_H

#include "agent/store/pack.h"
#include "agent/store/select.h"

/* The ways to name a pack. */
enum {
	PACK_BY_NAME = 1 << 0, /* NAME, PLUGIN@MARKET or INSTALLER:NAME */
	PACK_BY_FOLDER = 1 << 1,
	PACK_BY_SOURCE = 1 << 2, /* a URL, OWNER/NAME, or a local source */
	PACK_BY_ANY = (1 << 3) - 1
};

/*
 * Adds the latest state of each install that `text` names in one of these
 * `ways`. Those that have no members are added only if no other fits.
 */
void packs_named(struct store *s, const char *cwd, const char *text,
		 unsigned ways, struct packs *out);

/*
 * Takes a pack, named in any way, with or without @REVISION or @N. Gives the
 * latest state of one install: the one that the text or `cwd` points to, or
 * else the main one. Sets `number` to that of the revision, or to 0 if none was
 * named. Returns 0, SELECT_UNKNOWN if no pack fits, or -1 if several fit or
 * there is no such revision. Raises nothing. Release `p` either way.
 */
int pack_select(struct store *s, const char *cwd, const char *text,
		struct pack *p, int64_t *number);

/* After pack_select() has failed: raises the error, and returns -1. */
int pack_select_raise(struct store *s, const char *cwd, const char *text);

/*
 * Raises the error that `text` fits all these installs, with an operand for
 * each pack, and returns -1.
 */
int packs_raise_ambiguous(struct store *s, const struct packs *list,
			  const char *text);

#endif
