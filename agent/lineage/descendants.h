/* The skills that hold or held lines from a source, at any number of hops. */
#ifndef LINEAGE_DESCENDANTS_H
#define LINEAGE_DESCENDANTS_H

#include "agent/lineage/hop.h"
#include "agent/lineage/source_spec.h"

/* A shorter line may be in any skill. */
#define SENTENCE_BYTES 32

/* Adjacent lines of one file that descend by paths of the same grades. */
struct descendant_range {
	size_t file, line, count;
	const struct hop *path; /* to the first line */
};

/* The lines of one version that descend from the source. */
struct descendant_lines {
	struct descendant_range *v;
	size_t n, cap;
	size_t total;		/* of the ranges' counts */
	const struct hop *best; /* NULL if no line descends */
};

struct descendant {
	const struct version_view *latest; /* which may be a removal */
	bool now;			   /* `latest` holds the source */
	/* `latest` if `now`, or else a version that last held the source. */
	const struct version_view *view;
	struct descendant_lines lines; /* of `view` */
	int64_t first; /* the version that first cited the source */
	const struct hop *best_ever; /* the best path that any version had */
};

/* Borrows from the lineage and the source_spec. */
struct descendants {
	/*
	 * Present holders come first, then the surest and nearest. A pack's own
	 * skills are among them, by a path of no hops.
	 */
	VEC(struct descendant) list;
	/* The source itself, if it is a skill; else `itself.latest` is NULL. */
	struct descendant itself;

	struct lineage *lineage;
	const struct source_spec *spec;
	struct cited match_source;  /* what the lines in spec->matches cite */
	struct table paths;	    /* the best path to each citing line */
	struct table citing_skills; /* by the skill's number */
	struct hop_pool hops;
	VEC(struct hop) other_paths; /* to lines that had as good a path */
	struct table texts;	    /* of files that were read, by their hash */
	VEC(struct cited *) twins;  /* what identical items are taken to cite */
	struct ancestors ancestors; /* scratch space */
};

/*
 * Each line gets the path with the surest evidence, so the lines that descend
 * by recorded links alone are those for which hop_is_proven(). Rejected links
 * are not followed. An item with the same main file as a proven descendant is
 * proven too, whichever came first. The time grows with the answer, not with
 * the record.
 * Release the result even on failure.
 */
int descendants_find(struct descendants *d, struct lineage *l,
		     const struct source_spec *spec);
void descendants_release(struct descendants *d);

/* The best path to a line or to any of its ancestors, or NULL. */
const struct hop *descendants_path(struct descendants *d, int64_t skill,
				   struct line_id at);

/* Finds the descending lines of any version. The caller frees out->v. */
void descendants_lines(struct descendants *d, const struct version_view *view,
		       struct descendant_lines *out);

/* The text of a file in a version's tree. It lasts as long as `d`. */
const struct file_text *descendants_text(struct descendants *d,
					 const struct version_view *view,
					 size_t file);

/* For output and for attestations. The second leaves out "route". */
void descendant_describe(json_object *o, const struct descendant *d);
void descendant_describe_lines(json_object *o, const struct descendant *d);

#endif
