/*
 * Searches stored versions for a source's text, on demand.
 *
 * The search finds what was missed when the versions were recorded, and adds
 * the lines to `matches` of a source_spec. Only a fingerprint is kept of a
 * source, and its phrases cannot be listed, so each version's lines are looked
 * up in it.
 */
#ifndef LINEAGE_VERSION_SEARCH_H
#define LINEAGE_VERSION_SEARCH_H

#include "agent/lineage/source_spec.h"
#include "agent/lineage/source_text.h"

/*
 * Searches one version, or all if `only` is NULL, for the source's stored
 * fingerprints. A line counts only if it is newer than the fingerprint, and its
 * writer's own sources do not explain it. Returns the number of fingerprints.
 */
size_t version_search_stored(struct source_spec *s, struct store *store,
			     const struct text_context *context,
			     const struct version *only);

/* When the source's first stored fingerprint was recorded, or NEVER. */
int64_t version_search_since(const struct source_spec *s, struct store *store,
			     const struct text_context *context);

/* Searches all versions for a file's text. An empty `s` is named after it. */
void version_search_text(struct source_spec *s, struct store *store,
			 const struct text_context *context, struct span bytes);

#endif
