/*
 * Searches every stored version for a suspect's text, on demand. It finds what
 * was missed when the versions were recorded, and adds the lines to the
 * suspect's `sighted`. The time grows with the text that is on record.
 */
#ifndef LINEAGE_VERSION_SEARCH_H
#define LINEAGE_VERSION_SEARCH_H

#include "agent/lineage/source_spec.h"
#include "agent/lineage/text_context.h"
#include "agent/store/version.h"

/* For text that the caller has. Its age is not known, so no line is too old. */
void sight_text(struct source_spec *s, struct store *store,
		const struct text_context *text_context, struct span text);

/* The same for a file, which names the suspect if that is all zeros. */
int sight_file(struct source_spec *s, struct store *store,
	       const struct text_context *text_context, const char *path);

/*
 * For the fingerprints that are retained of the suspect. Only later lines
 * count, and none that its writer's own sources explain. Returns how many
 * fingerprints there were: with none, nothing could be searched for.
 */
size_t sight_stored_text(struct source_spec *s, struct store *store,
			 const struct text_context *text_context);

/* The same, in one version. */
void sight_version(struct source_spec *s, struct store *store,
		   const struct text_context *text_context,
		   const struct version *v);

/* When the first of those fingerprints was recorded, or NEVER. */
int64_t sight_since(const struct source_spec *s, struct store *store,
		    const struct text_context *text_context);

#endif
