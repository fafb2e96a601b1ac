/* What `diff PACK` shows. */
#ifndef CLI_PACK_DIFF_H
#define CLI_PACK_DIFF_H

#include "agent/cli/output.h"
#include "agent/pack/summary.h"

struct pack_diff {
	struct update update;
	bool local; /* the pack has one revision, and these are its edits */
	struct update_summary summary;
	struct buf patch;
	int limits;
	bool raw, all;
};

void pack_diff_print(struct output *out, const struct pack_diff *d);
void pack_diff_encode(json_object *o, const struct pack_diff *d);

/* Sets "added", "removed" and "changed" to lists of skills' names. */
void encode_updated_skills(json_object *o, const struct update *u);

/* Sets "dropped". */
void encode_dropped(json_object *o, const struct update *u, bool with_lines);

#endif
