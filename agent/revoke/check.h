/* Works out whether versions hold a revoked source, by lineage and by text. */
#ifndef REVOKE_CHECK_H
#define REVOKE_CHECK_H

#include "agent/revoke/revoked_text.h"
#include "agent/store/revocation.h"
#include "agent/store/taint.h"
#include "scanner/text/diff.h"

struct revoke_check {
	int64_t revocation; /* 0 in the preview of a new one */
	struct source_spec source_spec;
	struct lineage lineage;
	struct descendants descendants;
	/* The same two without the replays, if there have been any. */
	struct lineage lineage_before;
	struct descendants descendants_before;
	struct hasher hasher;
	struct revoked_text revoked_text;
	/* The skills whose lineage leads through a damaged version. */
	struct map doubted;
	bool doubts_all;
	bool holders_checked, holders_intact; /* a cache for verdict.c */
};

/*
 * With the remnants that are on record. Where the record is damaged it fails,
 * sets lineage.damaged, and can still be used on the rest. Do not move it.
 */
int revoke_check_open(struct revoke_check *q, struct store *s,
		      const struct revocation *r);
void revoke_check_close(struct revoke_check *q);

/* The first is cheap. The second reads every file of the version. */
struct taint_match revoke_check_lineage(struct revoke_check *q,
					const struct version *v);
struct taint_match revoke_check_text(struct revoke_check *q,
				     const struct version *v);

/* As the second. Sets `unread` if a file was damaged or has been forgotten. */
struct taint_match revoke_check_search(struct revoke_check *q,
				       const struct version *v, bool *unread);

/* Could damage to the record hide that the skill descends from the source? */
bool revoke_check_doubts(const struct revoke_check *q, int64_t skill);

/* Can copies of the source itself be told, and not just of its heirs' lines? */
bool revoke_check_knows_source(const struct revoke_check *q);

/* Would the line be the source's, if a replay had not rejected its link? */
bool revoke_check_clears(struct revoke_check *q, int64_t skill,
			 struct line_id at);

/* Is that so of any line of the version? */
bool revoke_check_clears_any(struct revoke_check *q, const struct version *v);

/* Is a side file revoked as a whole, rather than line by line? */
bool revoke_check_bans(struct revoke_check *q, const struct version_view *p,
		       size_t file);

/*
 * Makes links of the lines that are in doubt only for their likeness to the
 * source, so that they can be replayed: adds them to suspect.sighted.
 */
void revoke_check_sight(struct revoke_check *q, const struct version *v);

/* Was the line there before its skill first took the source in? */
bool revoke_check_predates(struct revoke_check *q, int64_t skill,
			   struct line_id at);

/* As revoked_text_match() for one file, less what cannot be the source's. */
uint8_t *revoke_check_match(struct revoke_check *q, const struct version *v,
			    size_t file, const struct lines *lines);

/* The skill's place in the descent, or NULL. */
const struct descendant *revoke_check_descendant(const struct revoke_check *q,
						 int64_t skill);

#endif
