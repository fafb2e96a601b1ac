/* Decides whether versions hold a revoked source, by lineage and by text. */
#ifndef REVOKE_CHECK_H
#define REVOKE_CHECK_H

#include "agent/lineage/containing_search.h"
#include "agent/revoke/revoked_text.h"
#include "agent/store/revocation.h"
#include "agent/store/taint.h"
#include "scanner/text/diff.h"

struct revoke_check {
	int64_t revocation; /* 0 in the preview of a new one */
	int64_t time;	    /* of its first pass */
	bool strict;
	struct source_spec source;
	struct lineage lineage;
	struct descendants descendants;
	/* Both as they were before any replay; empty if there has been none. */
	struct lineage lineage_before;
	struct descendants descendants_before;
	struct digest key; /* the store's, or all zeros */
	struct hasher hasher;
	struct revoked_text text;
	struct table clean; /* hashes of files with no line of `text` */
	struct file_searcher searcher; /* only for `--containing` */
	/*
	 * Damage may hide that these skills, or all, descend from the source.
	 */
	struct map doubted;
	bool doubts_all;
	bool tainted_checked, tainted_intact; /* see tainted_are_intact() */
};

/*
 * Loads the revoked text and finds the descendants. If the record is damaged it
 * fails and sets lineage.damaged, but the check can still be used. Close it
 * either way. The struct points into itself, and must not be moved.
 */
int revoke_check_open(struct revoke_check *c, struct store *s,
		      const struct revocation *r);
void revoke_check_close(struct revoke_check *c);

/*
 * Adds to the revoked text what the record has now, and the source's own
 * `text`, which may be empty. It stores nothing.
 */
void revoke_check_gather(struct revoke_check *c, struct span text);

/*
 * A version's taint: what the check finds now, and what earlier checks found in
 * evidence that has since been lost. Without `search` no file is read, and the
 * text match is the recorded one.
 */
struct taint revoke_check_taint(struct revoke_check *c, const struct version *v,
				bool search);

/*
 * The two halves of a taint, without regard to earlier checks. The lineage is
 * cheap; the text takes reading every file of the version.
 */
struct taint_match revoke_check_lineage(struct revoke_check *c,
					const struct version *v);
struct taint_match revoke_check_text(struct revoke_check *c,
				     const struct version *v);

/*
 * Is this a revocation by `--containing`? It has no lineage and no revoked
 * text. containing_in() judges bytes for it, with c->source.containing.
 */
bool revoke_check_is_containing(const struct revoke_check *c);

/* Is the source's own text known, and not just the lines that came from it? */
bool revoke_check_knows_source(const struct revoke_check *c);

/* Has a replay rejected the line's link to the source? */
bool revoke_check_clears(struct revoke_check *c, int64_t skill,
			 struct line_id at);

/* Is revoke_check_clears() true of any line of the version? */
bool revoke_check_clears_any(struct revoke_check *c, const struct version *v);

/* Is the file revoked as a whole? Never true of an item's main file. */
bool revoke_check_whole_file(struct revoke_check *c,
			     const struct version_view *view, size_t file);

/*
 * Adds to c->source the version's lines that only resemble the source. Each
 * then counts as an inferred link, which can be replayed.
 */
void revoke_check_link_similar(struct revoke_check *c, const struct version *v);

/* Was the line written before its skill first took the source in? */
bool revoke_check_predates(struct revoke_check *c, int64_t skill,
			   struct line_id at);

/*
 * As revoked_text_match(), for `lines` that start at `first`; but without the
 * lines that cannot have come from the source.
 */
uint8_t *revoke_check_match(struct revoke_check *c, int64_t skill,
			    struct line_id first, const struct lines *lines);

/*
 * Is the version of an instruction or memory file that was itself named as the
 * source, is a copy of it, or lies in the folder that was named? Such a file is
 * never tainted, and nor is one that stayed in a revoked skill's repository.
 */
bool revoke_check_spares(struct revoke_check *c, const struct version *v);

/*
 * Must a refused version go into quarantine? A skill must, and so must a file
 * that is the source or a part of it. Any other file only loses lines.
 */
bool revoke_check_whole_item(struct revoke_check *c, const struct version *v);

enum line_verdict {
	VERDICT_CLEAN,
	VERDICT_DOUBTED, /* it may be from the source, on weak evidence */
	VERDICT_REVOKED,
};

/*
 * Returns an enum line_verdict for each line of an item that is one file. The
 * caller frees the array.
 */
uint8_t *revoke_check_lines(struct revoke_check *c, const struct version *v,
			    const struct lines *lines);

/* The skill as a descendant, or as the source itself; or NULL. */
const struct descendant *revoke_check_descendant(const struct revoke_check *c,
						 int64_t skill);

#endif
