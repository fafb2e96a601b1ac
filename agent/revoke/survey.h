/*
 * What the preview of a source's revocation would name, with no plan. It keeps
 * `descendants` in step with `revoke` and `attest`.
 */
#ifndef REVOKE_SURVEY_H
#define REVOKE_SURVEY_H

#include "agent/revoke/affected.h"

/* It points into itself, and must not be moved. */
struct survey {
	struct revocation revocation;
	struct revoke_check check;
	struct affected affected;
};

/* Reads every item in service or in quarantine. `text` is as for revoke_run().
 */
void survey_open(struct survey *s, struct store *store,
		 const struct source_spec *source, struct span text);
void survey_close(struct survey *s);

/* Is the item the source, or a copy of it, and so no descendant? */
bool survey_is_source(const struct survey *s,
		      const struct affected_skill *item);

/*
 * Adds to the source's descendants the items that no link leads to, such as
 * those that were found by their text. Present holders still come first.
 */
void survey_add_descendants(struct survey *s, struct descendants *d);

#endif
