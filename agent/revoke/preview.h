/*
 * What the preview of a source's revocation would name, with no plan. It keeps
 * `descendants` in step with `revoke` and `attest`.
 */
#ifndef REVOKE_PREVIEW_H
#define REVOKE_PREVIEW_H

#include "agent/revoke/affected.h"

/* It points into itself, and must not be moved. */
struct preview {
	struct revocation revocation;
	struct revoke_check check;
	struct affected affected;
};

/* Reads all items, even in quarantine. `text` is as for revoke_run(). */
void preview_open(struct preview *s, struct store *store,
		  const struct source_spec *source, struct span text);
void preview_close(struct preview *s);

/* Is the item the source, or a copy of it, and so no descendant? */
bool preview_is_source(const struct preview *s,
		       const struct affected_skill *item);

/*
 * Adds to the source's descendants the items that no link leads to, such as
 * those that were found by their text. Present holders still come first.
 */
void preview_add_descendants(struct preview *s, struct descendants *d);

#endif
