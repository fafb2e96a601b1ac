/* What the files behind findings.h share. */
#ifndef REPORT_JUDGE_H
#define REPORT_JUDGE_H

#include "agent/report/findings.h"
#include "agent/report/shipped.h"
#include "agent/report/vouch.h"
#include "scanner/tree/ignore.h"

/* What lasts from one item to the next. */
struct judge_cache {
	struct shipments shipments;
	struct vouching vouching;
	struct table hits;  /* of struct known_hits, by the file's bytes */
	struct map exposed; /* for each item: 1 for no, 2 for yes */
	/* For each rule's name, the skills in which it is acknowledged. */
	struct table acknowledged_in;
	struct ignore *ignore; /* loaded at the first link */
	bool ignore_failed;
	VEC(struct version *) plugins;
};

/* The judging of one version of one item. */
struct judge {
	struct findings *out;
	const struct version *skill;
	bool stale;
	struct lineage lineage;
	const struct version_view *view; /* NULL for a plugin's own files */
	struct hit_search search;
	bool *applies; /* for each rule: is it tried on the present file? */
};

void judge_init(struct judge *j, struct findings *out, const struct version *v);
void judge_release(struct judge *j);

const struct version_view *judge_view(struct judge *j, int64_t version);
bool judge_is_late(struct judge *j);
bool judge_covers(const struct judge *j, const struct rule *r,
		  const char *file);

/* Does the rule's `writer` fit this version, of any copy? */
bool judge_writer_fits(struct judge *j, const struct rule *r,
		       const struct version *v);

/* Notes that a file, or with NULL some part of the item, was not examined. */
void judge_skip(struct judge *j, const char *file, const char *reason);

/*
 * Takes over the strings of a finding, settles its level, and keeps it if it is
 * wanted. `view` is the version that wrote it, or NULL. Format 1 made the id of
 * `subject`.
 */
void judge_add(struct judge *j, struct finding *f,
	       const struct version_view *view, struct span subject);

/* A finding that has what the hit says, and no provenance yet. */
struct finding finding_of_hit(const struct hit *hit, const char *file);

/* lines.c */
void judge_lines(struct judge *j);
void known_hits_free(void *value);

/* The hits in a file that is not on record. The cache owns them. */
const struct hits *judge_search(struct judge *j, const char *file,
				struct span bytes);

/*
 * Adds a hit whose lines have no origins, as those of a binary file or of a
 * link's target. It came with the last change to `file`, in the version's tree.
 */
void judge_whole_file(struct judge *j, const struct tree_file *file,
		      struct finding *f);

/* changes.c */
void judge_changes(struct judge *j);

/* unrecorded.c */
void judge_link(struct judge *j, const struct tree_file *link);

#endif
