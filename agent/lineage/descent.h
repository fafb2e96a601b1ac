/* The skills that hold or held a source, line by line through other skills. */
#ifndef LINEAGE_DESCENT_H
#define LINEAGE_DESCENT_H

#include "agent/lineage/hop.h"
#include "agent/lineage/suspect.h"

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
	const struct page *latest; /* which may be a removal */
	bool now;		   /* the latest holds it */
	const struct page *page; /* the latest, or else one that last held it */
	struct holding holding;	 /* of that page */
	int64_t first;		 /* the version that first took it in */
	const struct hop *ever;	 /* the best path that any version had */
};

/* It borrows from the lineage and the suspect. */
struct descent {
	/* Those that hold it now come first, then the surest and nearest. */
	VEC(struct descendant) list;
	/* The suspect, if it is a skill; else `latest` is NULL. */
	struct descendant itself;

	struct lineage *l;
	const struct suspect *suspect;
	struct cited stand_in; /* the source of lines that were sighted */
	struct table paths;    /* by the line that took it in */
	struct table takers;   /* by skill */
	VEC(struct hop *) hops;
	VEC(struct hop) detours; /* to lines that had as good a path */
	struct forebears forebears;
};

/*
 * Each line gets the path with the surest evidence, so the closure of recorded
 * links is the part for which hop_is_proven(). Rejected links are not followed.
 * The time depends on the answer, not on the record. Release it either way.
 */
int descent_find(struct descent *d, struct lineage *l,
		 const struct suspect *suspect);
void descent_release(struct descent *d);

/* The best path to a line, or to any that it was made from; or NULL. */
const struct hop *descent_path(struct descent *d, int64_t skill,
			       struct line_id at);

/* The lines of any version that descend. The caller frees out->v. */
void descent_holding(struct descent *d, const struct page *page,
		     struct holding *out);

#endif
