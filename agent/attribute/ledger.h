/*
 * Finds a version's writer in a harness's ledger, by the hashes of the files
 * that it changed. The lines are then matched with what the ledger's session
 * had read, and with the skills that were merged into this one.
 */
#ifndef ATTRIBUTE_LEDGER_H
#define ATTRIBUTE_LEDGER_H

#include "agent/attribute/merge.h"
#include "agent/attribute/writer.h"

/* What the ledger says about one version. All zeros is nothing. */
struct ledger {
	struct ledger_rows ledger_rows;
	VEC(size_t) matched; /* those that explain the version */
	VEC(struct call_write *) call_writes; /* stand-ins for calls */
	const struct ledger_row *last; /* NULL unless it names the writer */
	struct merge merge;
};

/* After writer_find(). `a` then points into the ledger. */
void ledger_find(struct ledger *l, struct authorship *a, struct recorder *r,
		 struct delta *d);

/* Adds the skills that were merged in, if this session merged them. */
void ledger_add_sources(const struct ledger *l, struct store *s,
			int64_t session, struct sources *sources);

/* Once the lines are cited, tells who acted and how. */
void ledger_describe(const struct ledger *l, struct attribution *a);
void ledger_release(struct ledger *l);

#endif
