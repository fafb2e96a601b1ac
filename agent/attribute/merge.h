/*
 * The skills that a ledger says were merged into another. Whoever merged them
 * read them, though no transcript shows it, so their files become sources.
 */
#ifndef ATTRIBUTE_MERGE_H
#define ATTRIBUTE_MERGE_H

#include "agent/record/recorder.h"
#include "agent/store/ledger_row.h"

/* All zeros is no merge. */
struct merge {
	VEC(struct absorbed {
		char *name;
		int64_t skill; /* 0 if it was never recorded */
	}) skills;
	struct sources files;
	VEC(struct buf) fingerprints; /* of the files, which are not stored */
};

/* `t` is the voucher that explains the version. */
void merge_load(struct merge *m, struct recorder *r, const struct ledger_row *t,
		const struct version *v);
void merge_release(struct merge *m);

/* Adds copies of the files that the session is not known to have read. */
void merge_add_sources(const struct merge *m, struct store *s,
		       struct sources *sources);

/* If the source is one of those, replaces `out` with its fingerprint. */
bool merge_get_fingerprint(const struct merge *m, const struct source *source,
			   struct buf *out);

/* Adds the names of those whose lines are cited, or else of them all. */
void merge_name_skills(const struct merge *m, const struct attribution *a,
		       struct strings *names);

#endif
