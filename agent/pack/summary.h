/* What an update brought that deserves a look, and what could not be read. */
#ifndef PACK_SUMMARY_H
#define PACK_SUMMARY_H

#include "agent/pack/novelty.h"
#include "agent/pack/update.h"

struct update_summary {
	struct novelties news;
	struct strings caveats; /* sentences on what was not compared */
};

/* Release the result even on failure. */
int update_summarize(struct update_summary *out, struct store *s,
		     const struct trait_rules *rules, const struct update *u);

/* Only `news`, from novelties_glance(). Outside the skills it reads only hooks.
 */
void update_glance(struct update_summary *out, struct store *s,
		   const struct trait_rules *rules, const struct update *u,
		   int64_t deadline);
void update_summary_release(struct update_summary *summary);

#endif
