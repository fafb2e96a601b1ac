/*
 * Searches stored versions for a source's text, on demand. It finds what was
 * missed when the versions were recorded, and adds the lines to `sighted` of a
 * source_spec. Only a fingerprint is kept of a source, and no phrases can be
 * had from that, so each version's lines are read and looked up in it.
 */
#ifndef LINEAGE_VERSION_SEARCH_H
#define LINEAGE_VERSION_SEARCH_H

#include "agent/lineage/source_spec.h"
#include "agent/lineage/text_context.h"
#include "agent/store/version.h"

/*
 * Searches one version, or all if `only` is NULL, for the source's stored
 * fingerprints. Only later lines count, and none that its writer's own sources
 * explain. Returns how many fingerprints there were to search for.
 */
size_t version_search_stored(struct source_spec *s, struct store *store,
			     const struct text_context *text_context,
			     const struct version *only);

/* When the first of those fingerprints was recorded, or NEVER. */
int64_t version_search_since(const struct source_spec *s, struct store *store,
			     const struct text_context *text_context);

/* Searches all versions for a file's text, which names `s` if that is empty. */
int version_search_file(struct source_spec *s, struct store *store,
			const struct text_context *text_context,
			const char *path);

#endif
