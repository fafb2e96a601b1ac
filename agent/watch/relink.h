/* Records how the links that lead to a skill differ from the recorded ones. */
#ifndef WATCH_RELINK_H
#define WATCH_RELINK_H

#include "agent/store/link.h"

/* Appends nothing if `found` is what the record has. */
void relink_record(struct store *s, const struct version *latest,
		   const struct skill_links *found);

#endif
