/* The origins of single lines, read from the chain and cached by version. */
#ifndef LINEAGE_LINEAGE_H
#define LINEAGE_LINEAGE_H

#include "agent/store/attribution.h"
#include "agent/store/replay.h"
#include "agent/store/version.h"

/* All that the record says about one version. */
struct version_view {
	struct version version;
	struct version_files files;
	struct attribution attribution;
	struct regrades regrades;
	/* Each line's citations: a linked list in `links`, counted from 1. */
	struct map by_line;
	VEC(struct view_link {
		const struct citation *citation;
		size_t next;
	}) links;
};

/* The path of a file in the version's tree, or "" if there is no such file. */
const char *view_file(const struct version_view *view, size_t file);

/* Who wrote a line that the version added. Never NULL. */
const struct writer *view_writer(const struct version_view *view,
				 struct line_id at);

struct lineage {
	struct store *store;
	/* Options, which may be set after lineage_init(): */
	bool weak;	 /* include what the writer merely saw */
	bool identical;	 /* include the origins in an identical skill */
	bool unreplayed; /* give the evidence as it was before any replay */

	struct table views;
	size_t size;	      /* of the views, in files, runs and citations */
	struct table amended; /* see lineage_amend() */
	bool damaged;	      /* a part of the record could not be read */
};

void lineage_init(struct lineage *l, struct store *s);
void lineage_release(struct lineage *l);

/*
 * Takes over the body of an attribution that is not in the chain yet, and uses
 * it in place of the chained one. Invalidates every view and origin.
 */
void lineage_amend(struct lineage *l, int64_t skill, int64_t version,
		   json_object *attribution);

/* The lineage owns the view. Unreadable parts are empty, and set `damaged`. */
const struct version_view *lineage_view(struct lineage *l, int64_t skill,
					int64_t version);
const struct version_view *lineage_latest(struct lineage *l, int64_t skill);

struct origin {
	const struct cited *source;
	enum link link;
	enum evidence evidence;
	int score;
	size_t from; /* the line in a source skill, or LINE_UNKNOWN */
	/* The line that cites the source, and that line's skill. */
	struct line_id at;
	int64_t skill;
	bool hidden;	     /* found by a search of the whole store, */
	size_t rare_phrases; /* on this many rare phrases */
};

struct origins {
	struct origin *v;
	size_t n, cap;
};

/*
 * Replaces `out` with the line's origins, best first. A source skill is listed
 * once for each of its lines. A line that came from another copy, or in a known
 * file, has the origins that it had there.
 */
void lineage_origins(struct lineage *l, int64_t skill, struct line_id at,
		     struct origins *out);

/*
 * The version in which a line was written, in whichever copy of the item. Moves
 * `at` to the line there.
 */
const struct version_view *lineage_written_in(struct lineage *l, int64_t skill,
					      struct line_id *at);

/*
 * Does the line have any origin? To bound memory however long the line's
 * history is, this may invalidate every view and origin.
 */
bool lineage_has_origins(struct lineage *l, int64_t skill, struct line_id at);

/* Has the line an origin other than the folder that it was copied with? */
bool lineage_has_own_source(struct lineage *l, int64_t skill,
			    struct line_id at);

struct line_id lineage_first_written(struct lineage *l, int64_t skill,
				     struct line_id at);

/* The evidence, after replays, of an inferred link to a line `view` wrote. */
enum evidence lineage_regrade(const struct lineage *l,
			      const struct version_view *view,
			      const struct cited *source, struct line_id at);

/* Adds the sources that version `at.version` cites for a line that it wrote. */
void lineage_cited(struct lineage *l, int64_t skill, struct line_id at,
		   struct origins *out);

/* If line `at` is an edit of an earlier line, moves `at` to that line. */
bool lineage_step_back(struct lineage *l, int64_t skill, struct line_id *at);

/* An earlier line of a skill that a later one was edited or copied from. */
struct ancestor {
	struct line_id at;
	enum link link; /* the worst on the way; an edit counts as `strong` */
};

struct ancestors {
	struct ancestor *v;
	size_t n, cap;
};

/* Replaces `out` with the line as first written, and then all its ancestors. */
void lineage_ancestors(struct lineage *l, int64_t skill, struct line_id at,
		       struct ancestors *out);

/* Lowers the grades of an ancestor's origin to what the later line inherits. */
void origin_inherit(struct origin *o, const struct ancestor *ancestor);

#endif
