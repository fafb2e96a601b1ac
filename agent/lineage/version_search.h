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

struct version_search {
	const struct source_spec *source_spec;
	struct store *store;
	const struct text_context *text_context;
	int64_t since;
	VEC(struct wanted_text {
		struct buf fingerprint;
		int64_t time; /* no earlier line can be from it */
	}) wanted;
};

void version_search_init(struct version_search *vs, const struct source_spec *s,
			 struct store *store,
			 const struct text_context *text_context);
void version_search_release(struct version_search *vs);

/*
 * Searches one version, or all if `v` is NULL, for the source's stored
 * fingerprints. Only later lines count, and none that its writer's own sources
 * explain.
 */
void version_search_run(struct version_search *vs, const struct version *v,
			struct source_spec *out);

/* When the first of those fingerprints was recorded, or NEVER. */
int64_t version_search_since(struct version_search *vs);

/* Runs a search of all versions. Returns how many fingerprints there were. */
size_t sight_stored_text(struct source_spec *s, struct store *store,
			 const struct text_context *text_context);

/*
 * Searches all versions, however old, for the text in a file. If `s` is all
 * zeros, it is named after that text.
 */
int sight_file(struct source_spec *s, struct store *store,
	       const struct text_context *text_context, const char *path);

#endif
