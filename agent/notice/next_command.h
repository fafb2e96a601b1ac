/* The commands that a line of the notice points to. Each is added in quotes. */
#ifndef NOTICE_NEXT_COMMAND_H
#define NOTICE_NEXT_COMMAND_H

#include "agent/notice/recent.h"

/* `diff` for one item, and `log` for more. There must be some. */
void point_to_items(struct buf *out, struct store *s,
		    const struct recent_items *items);

/* `packs` has the latest state of each install. */
void point_to_update(struct buf *out, struct store *s,
		     const struct packs *packs, const struct update *u);
void point_to_pull(struct buf *out, struct store *s, const struct packs *packs,
		   const struct recent_group *pull);

#endif
