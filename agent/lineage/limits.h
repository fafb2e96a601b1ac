/* Which of the limits that the record has met could change an answer. */
#ifndef LINEAGE_LIMITS_H
#define LINEAGE_LIMITS_H

#include "agent/lineage/descendants.h"
#include "agent/lineage/source_text.h"
#include "scanner/base/limit.h"

/* The "cause" of an answer that is blind because it lists limits. */
#define LIMITS_CAUSE "a limit was met, so a skill that holds it may be missing"

struct version_limits {
	struct version version;
	unsigned limits;
};

/* All zeros is empty. */
struct limits_met {
	struct version_limits *v;
	size_t n, cap;
	struct ancestors ancestors; /* scratch space, */
	struct origins origins;	    /* for limits_of_line() */
};

void limits_met_release(struct limits_met *m);

/* The limits that bear on a version's counts of lines, and on its writer. */
unsigned limits_of_listing(struct store *s, const struct version *v);

/*
 * Adds the limits that bear on a line's origins. With `onward`, also those that
 * bear on following the line into the skills that it cites.
 */
void limits_of_line(struct limits_met *m, struct lineage *l, int64_t skill,
		    struct line_id at, bool onward);

/* Adds the limits that may hide a descendant, or some of its lines. */
void limits_of_descendants(struct limits_met *m, struct descendants *d,
			   const struct text_context *context);

/*
 * Adds the limits that may have left a skill in service despite a revocation.
 * With `text_known`, the skills in service were searched for the source's text.
 */
void limits_of_revocation(struct limits_met *m, struct store *s,
			  json_object *source, bool text_known);

/* Both add to the array "limits" of `o`, which they create if need be. */
void limits_describe(json_object *o, const struct version *v, unsigned set);
void limits_met_describe(json_object *o, const struct limits_met *m);

/* Did a session that saw the source write the item when only a hash was kept?
 */
bool limits_hide_lines(const struct descendants *d, int64_t skill);

#endif
