/* A cited source's text, read again, and the context for comparing it. */
#ifndef LINEAGE_SOURCE_TEXT_H
#define LINEAGE_SOURCE_TEXT_H

#include "agent/config/settings.h"
#include "agent/lineage/lineage.h"
#include "scanner/harness/profile.h"
#include "scanner/text/anchors.h"
#include "scanner/text/hasher.h"

/*
 * Replaces `out` with what the session took in, from the harness's transcript,
 * or with the stored file of a skill. Session text is not stored. Returns NULL,
 * or else a clause for people that says why the text is unavailable.
 */
const char *source_text_read(struct lineage *l, const struct profiles *profiles,
			     const struct cited *source, struct buf *out);

struct text_context {
	struct hasher hasher;
	struct anchors anchors;
	bool keyed; /* with the store's key, as its fingerprints are */
};

/* Close the context even if opening fails. */
int text_context_open(struct text_context *c, struct store *s,
		      const struct settings *settings);
void text_context_close(struct text_context *c);

#endif
