/* The grounds of an origin: what the line shares, and the source's passage. */
#ifndef LINEAGE_WHY_H
#define LINEAGE_WHY_H

#include "agent/lineage/source_text.h"
#include "agent/lineage/text_context.h"

/* Reads each source once, however many lines cite it. */
struct explainer {
	struct lineage *l;
	struct text_context text_context;
	struct profiles profiles;
	struct table sources;
};

/* Close it either way. */
int explainer_open(struct explainer *e, struct lineage *l,
		   const struct settings *settings);
void explainer_close(struct explainer *e);

struct why {
	/* Known while the text, or else its fingerprint, can be had. */
	struct strings shared;
	struct buf passage;
	const char *missing; /* NULL, or why there is no passage */
	bool repeated; /* that holds for the whole source, and is no news */
};

void why_find(struct why *w, struct explainer *e, struct span line,
	      const struct origin *origin);
void why_release(struct why *w);

#endif
