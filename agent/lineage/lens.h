/* What a query needs to compare text: the hashing, and the anchors' rules. */
#ifndef LINEAGE_LENS_H
#define LINEAGE_LENS_H

#include "agent/config/settings.h"
#include "agent/store/store.h"
#include "scanner/text/anchors.h"
#include "scanner/text/scheme.h"

struct lens {
	struct scheme scheme;
	struct anchors anchors;
	bool keyed; /* with the store's key, so its fingerprints can be read */
};

/* Close it either way. */
int lens_open(struct lens *l, struct store *s, const struct settings *settings);
void lens_close(struct lens *l);

#endif
