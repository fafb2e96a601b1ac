/* Works out whether versions hold a revoked source, by lineage and by text. */
#ifndef TAINT_INQUEST_H
#define TAINT_INQUEST_H

#include "agent/store/revocation.h"
#include "agent/store/taint.h"
#include "agent/taint/remnants.h"
#include "scanner/text/diff.h"

struct inquest {
	int64_t revocation; /* 0 in the preview of a new one */
	struct suspect suspect;
	struct lineage lineage;
	struct descent descent;
	struct scheme scheme;
	struct remnants remnants;
};

/*
 * With the remnants that are on record. Where the record is damaged it fails,
 * sets lineage.damaged, and can still be used on the rest. Do not move it.
 */
int inquest_open(struct inquest *q, struct store *s,
		 const struct revocation *r);
void inquest_close(struct inquest *q);

/* The first is cheap. The second reads every file of the version. */
struct sign inquest_lineage(struct inquest *q, const struct version *v);
struct sign inquest_text(struct inquest *q, const struct version *v);

/* Has a replay shown that the line is written without the source too? */
bool inquest_clears(struct inquest *q, int64_t skill, struct line_id at);

/* Was the line there before its skill first took the source in? */
bool inquest_predates(struct inquest *q, int64_t skill, struct line_id at);

/* As remnants_match() for one file, less what cannot be the source's. */
uint8_t *inquest_match(struct inquest *q, const struct version *v, size_t file,
		       const struct lines *lines);

/* The skill's place in the descent, or NULL. */
const struct descendant *inquest_descendant(const struct inquest *q,
					    int64_t skill);

/* Adds a taint of any version for each revocation in force, and chains none. */
int inquest_version(struct store *s, const struct revocations *list,
		    const struct version *v, struct taints *out);

#endif
