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
	/* The same two without the replays, if there have been any. */
	struct lineage lineage_before;
	struct descent descent_before;
	struct scheme scheme;
	struct remnants remnants;
	/* The skills whose lineage leads through a damaged version. */
	struct map doubted;
	bool doubts_all;
	bool holders_checked, holders_intact; /* a cache for verdict.c */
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

/* As the second. Sets `unread` if a file was damaged or has been forgotten. */
struct sign inquest_search(struct inquest *q, const struct version *v,
			   bool *unread);

/* Could damage to the record hide that the skill descends from the source? */
bool inquest_doubts(const struct inquest *q, int64_t skill);

/* Can copies of the source itself be told, and not just of its heirs' lines? */
bool inquest_knows_source(const struct inquest *q);

/* Would the line be the source's, if a replay had not rejected its link? */
bool inquest_clears(struct inquest *q, int64_t skill, struct line_id at);

/* Is that so of any line of the version? */
bool inquest_clears_any(struct inquest *q, const struct version *v);

/* Is a side file revoked as a whole, rather than line by line? */
bool inquest_bans(struct inquest *q, const struct page *p, size_t file);

/*
 * Makes links of the lines that are in doubt only for their likeness to the
 * source, so that they can be replayed: adds them to suspect.sighted.
 */
void inquest_sight(struct inquest *q, const struct version *v);

/* Was the line there before its skill first took the source in? */
bool inquest_predates(struct inquest *q, int64_t skill, struct line_id at);

/* As remnants_match() for one file, less what cannot be the source's. */
uint8_t *inquest_match(struct inquest *q, const struct version *v, size_t file,
		       const struct lines *lines);

/* The skill's place in the descent, or NULL. */
const struct descendant *inquest_descendant(const struct inquest *q,
					    int64_t skill);

#endif
