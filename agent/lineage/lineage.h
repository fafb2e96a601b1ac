/* The origins of single lines, read from the chain and kept for reuse. */
#ifndef LINEAGE_LINEAGE_H
#define LINEAGE_LINEAGE_H

#include "agent/store/attribution.h"
#include "agent/store/replay.h"
#include "agent/store/version.h"

/* All that the record says about one version. */
struct version_view {
	struct version version;
	struct version_files state;
	struct attribution attribution;
	struct regrades regrades;
	/* The citations of each line, as lists through `links`. */
	struct map by_line;
	VEC(struct view_link {
		const struct citation *citation;
		size_t next;
	}) links;
};

/* The path of a file of its tree, or "" if there is no such file. */
const char *view_file(const struct version_view *p, size_t file);

/* Set the first three and zero the rest. */
struct lineage {
	struct store *store;
	bool weak;	 /* include what the writer merely saw */
	bool unreplayed; /* give the evidence as it was before any replay */
	struct table views;
	size_t size;	      /* of the pages, in files, runs and citations */
	struct table amended; /* see lineage_amend() */
	bool damaged;	      /* a part of the record could not be read */
};

void lineage_release(struct lineage *l);

/*
 * Takes over the body of an attribution that is not in the chain yet, and uses
 * it in place of the one that is. What was borrowed from the lineage is void.
 */
void lineage_amend(struct lineage *l, int64_t skill, int64_t version,
		   json_object *attribution);

/* Borrowed from the lineage. What cannot be read is empty. */
const struct version_view *lineage_view(struct lineage *l, int64_t skill,
					int64_t version);
const struct version_view *lineage_latest(struct lineage *l, int64_t skill);

struct origin {
	const struct cited *source;
	enum link link;
	enum evidence evidence;
	int score;
	size_t from;	   /* the line of a skill, or LINE_UNKNOWN */
	struct line_id at; /* the line that took it in */
	bool hidden;	   /* this and the next are as in struct citation */
	size_t rare;
};

struct origins {
	struct origin *v;
	size_t n, cap;
};

/*
 * Replaces `out` with the line's origins, best first, and returns the version
 * that wrote the line. A skill comes once for each of its lines.
 */
int64_t lineage_origins(struct lineage *l, int64_t skill, struct line_id at,
			struct origins *out);

/*
 * Has the line any? This takes bounded memory however long the line's history
 * is, and so what was borrowed from the lineage is void.
 */
bool lineage_has_origins(struct lineage *l, int64_t skill, struct line_id at);

/* The parts of that walk. First, where a line was written. */
struct line_id lineage_first_written(struct lineage *l, int64_t skill,
				     struct line_id at);

/* What replays have made of an inferred link to a line that `p` wrote. */
enum evidence lineage_regrade(const struct lineage *l,
			      const struct version_view *p,
			      const struct cited *source, struct line_id at);

/* Adds what the version that wrote a line cites for it. */
void lineage_cited(struct lineage *l, int64_t skill, struct line_id at,
		   struct origins *out);

/* Moves from a birthplace to the line that it is an edit of, if it is one. */
bool lineage_step_back(struct lineage *l, int64_t skill, struct line_id *at);

/* A line of the same skill that another was edited, copied or reworded from. */
struct ancestor {
	struct line_id at;
	enum link link; /* the worst on the way; an edit counts as `strong` */
};

struct ancestors {
	struct ancestor *v;
	size_t n, cap;
};

/* Replaces `out` with the line's birthplace, and then all its forebears. */
void lineage_ancestors(struct lineage *l, int64_t skill, struct line_id at,
		       struct ancestors *out);

/* Grades a forebear's origin as one of the later line. */
void origin_inherit(struct origin *o, const struct ancestor *f);

#endif
