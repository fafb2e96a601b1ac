/* What a query needs to compare text: the hashing, and the anchors' rules. */
#ifndef LINEAGE_TEXT_CONTEXT_H
#define LINEAGE_TEXT_CONTEXT_H

#include "agent/config/settings.h"
#include "agent/store/store.h"
#include "scanner/text/anchors.h"
#include "scanner/text/hasher.h"

struct text_context {
	struct hasher hasher;
	struct anchors anchors;
	bool keyed; /* with the store's key, so its fingerprints can be read */
};

/* Close it either way. */
int text_context_open(struct text_context *l, struct store *s,
		      const struct settings *settings);
void text_context_close(struct text_context *l);

#endif
