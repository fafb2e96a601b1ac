/* What has happened to skills since the last notice, sorted for telling. */
#ifndef NOTICE_RECENT_H
#define NOTICE_RECENT_H

#include "agent/store/pack.h"

/* Skills that one line of the notice tells of. It borrows from the changes. */
struct recent_group {
	const struct pack *pack; /* that brought them, or NULL */
	VEC(const struct version *) skills;
};

struct recent_groups {
	struct recent_group *v;
	size_t n, cap;
};

/* Each skill is in one group at most. */
struct recent_changes {
	struct recent_groups replaced; /* by skills from another source */
	struct recent_groups updated;  /* together with their pack */
	struct recent_group changed, removed;
	struct recent_group files; /* other items, whose change is news */
	struct versions versions, file_versions;
	struct packs packs;
	struct tenures tenures;
};

/*
 * Reads the versions after entry `seq`, which is -1 before the first notice. A
 * checkout is no news, unless it comes from another source.
 */
void recent_get(struct recent_changes *out, struct store *s, int64_t seq);
void recent_release(struct recent_changes *r);

/* Adds the shell words by which `diff` selects this install of a pack. */
void recent_pack_operand(struct buf *out, struct store *s,
			 const struct recent_changes *r,
			 const struct pack *pack);

#endif
