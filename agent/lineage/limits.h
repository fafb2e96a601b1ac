/* Which of the limits that the record has met could change an answer. */
#ifndef LINEAGE_LIMITS_H
#define LINEAGE_LIMITS_H

#include "agent/lineage/descendants.h"
#include "agent/lineage/text_context.h"
#include "scanner/base/limit.h"

/* Why an answer that lists limits is blind. */
#define LIMITS_CAUSE "a limit was met, so a skill that holds it may be missing"

struct limited {
	struct version version;
	unsigned limits;
};

/* All zeros is empty. */
struct limits_met {
	struct limited *v;
	size_t n, cap;
	struct ancestors ancestors;
	struct origins origins;
};

void limits_met_release(struct limits_met *m);

/* Those that bear on a version's counts of lines, and on its writer. */
unsigned limits_of_listing(struct store *s, const struct version *v);

/*
 * Adds those that bear on a line's origins. With `onward`, also on what lies
 * behind the skills among them.
 */
void limits_of_line(struct limits_met *m, struct lineage *l, int64_t skill,
		    struct line_id at, bool onward);

/* Adds those that may hide a descendant, or lines of one. */
void limits_of_descendants(struct limits_met *m, struct descendants *d,
			   const struct text_context *text_context);

/*
 * Adds those that may keep a skill in service. All that is in service has been
 * searched for the source's text, if that is `known`.
 */
void limits_of_revocation(struct limits_met *m, struct store *s,
			  json_object *source, bool known);

/* Both add to the list `limits` of an answer, which they make if need be. */
void answer_limits(json_object *o, const struct version *v, unsigned set);
void answer_limits_met(json_object *o, const struct limits_met *m);

#endif
