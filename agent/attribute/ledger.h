/*
 * Finds a version's writer in a harness's ledger, by its files' hashes.
 *
 * The lines are then matched with what the ledger's session had read. A ledger
 * also says which skills were merged into this one. Whoever merged them read
 * them, though no transcript shows it, so their files become sources too.
 */
#ifndef ATTRIBUTE_LEDGER_H
#define ATTRIBUTE_LEDGER_H

#include "agent/attribute/writer.h"
#include "agent/store/ledger_row.h"

/* What the ledger says about one version. All zeros is nothing. */
struct ledger {
	struct ledger_rows rows; /* on the paths that the version changed */
	VEC(size_t) matched;	 /* the rows that explain the version */
	VEC(struct call_write *) call_writes; /* stand-ins, one for each file */
	const struct ledger_row *last; /* NULL unless a row names the writer */

	VEC(struct merged_skill {
		char *name;
		int64_t skill; /* 0 if it was never recorded */
	}) merged;
	struct sources files;	      /* of the merged skills */
	VEC(struct buf) fingerprints; /* of `files`, which are not stored */
};

/* Amends `a` after writer_find(). `a` then points into the ledger. */
void ledger_find(struct ledger *l, struct authorship *a, struct recorder *r,
		 struct delta *d);

/*
 * If this session did the merge, adds the merged skills' files that it is not
 * already known to have read.
 */
void ledger_add_sources(const struct ledger *l, struct store *s,
			int64_t session, struct sources *sources);

/* Replaces `out` with the fingerprint of such a file, or of a stored source. */
void ledger_get_fingerprint(const struct ledger *l, struct store *s,
			    const struct source *source, struct buf *out);

/* Fills in the writer's actor, action and merges, once the lines are cited. */
void ledger_describe(const struct ledger *l, struct attribution *a);
void ledger_release(struct ledger *l);

#endif
