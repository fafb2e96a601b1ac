/* The skills that hold or held a source, line by line through other skills. */
#ifndef LINEAGE_DESCENDANTS_H
#define LINEAGE_DESCENDANTS_H

#include "agent/lineage/hop.h"
#include "agent/lineage/source_spec.h"

/* Lines of one file that descend by the same kind of path. */
struct held {
	size_t file, line, count;
	const struct hop *path; /* that of the first */
};

struct holding {
	struct held *v;
	size_t n, cap;
	size_t lines;
	const struct hop *best; /* NULL if no line descends */
};

struct descendant {
	const struct version_view *latest; /* which may be a removal */
	bool now;			   /* the latest holds it */
	const struct version_view
		*page;		/* the latest, or else one that last held it */
	struct holding holding; /* of that page */
	int64_t first;		/* the version that first took it in */
	const struct hop *ever; /* the best path that any version had */
};

/* It borrows from the lineage and the suspect. */
struct descendants {
	/* Those that hold it now come first, then the surest and nearest. */
	VEC(struct descendant) list;
	/* The suspect, if it is a skill; else `latest` is NULL. */
	struct descendant itself;

	struct lineage *l;
	const struct source_spec *source_spec;
	struct cited stand_in;	    /* the source of lines that were sighted */
	struct table paths;	    /* by the line that took it in */
	struct table citing_skills; /* by skill */
	VEC(struct hop *) hops;
	VEC(struct hop) other_paths; /* to lines that had as good a path */
	struct ancestors ancestors;
};

/*
 * Each line gets the path with the surest evidence, so the closure of recorded
 * links is the part for which hop_is_proven(). Rejected links are not followed.
 * The time depends on the answer, not on the record. Release it either way.
 */
int descendants_find(struct descendants *d, struct lineage *l,
		     const struct source_spec *source_spec);
void descendants_release(struct descendants *d);

/* The best path to a line, or to any that it was made from; or NULL. */
const struct hop *descendants_path(struct descendants *d, int64_t skill,
				   struct line_id at);

/* The lines of any version that descend. The caller frees out->v. */
void descendants_holding(struct descendants *d, const struct version_view *page,
			 struct holding *out);

/* For output and for attestations. */
void descendant_describe(json_object *o, const struct descendant *d);

#endif
