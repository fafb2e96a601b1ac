/* What happened to a pack's skills between two of its revisions. */
#ifndef PACK_UPDATE_H
#define PACK_UPDATE_H

#include "agent/pack/dropped.h"
#include "agent/store/pack.h"

enum skill_change {
	SKILL_ADDED,
	SKILL_REMOVED,
	SKILL_REPLACED,
	SKILL_CHANGED,
	SKILL_SAME
};

const char *skill_change_name(enum skill_change change);

/* The side that lacks the skill has no member, and a version of all zeros. */
struct updated_skill {
	enum skill_change change;
	const struct pack_member *old, *new;
	struct version from, to;
	/*
	 * If replaced: the source that it had, "" for none; or without `new`,
	 * has.
	 */
	char *other_source;
};

/* A local edit to one skill, of which an update undid some or all. */
struct dropped_edit {
	struct version original, edited;
	struct version now; /* the latest in the skill's place, or all zeros */
	const struct pack *by; /* the revision that dropped it */
	struct dropped_files files;
	bool mixed;   /* `edited` also has the changes of an update */
	bool is_back; /* `now` has all of it again */
};

void dropped_edit_release(struct dropped_edit *edit);

/* Borrows the revisions. */
struct update {
	const struct pack *from, *to; /* `from` may be NULL */
	VEC(struct updated_skill) skills;
	VEC(struct dropped_edit) dropped;
	size_t counts[SKILL_SAME + 1];
};

/* Compares any two revisions, as they were installed. */
void update_init(struct update *u, struct store *s, const struct pack *from,
		 const struct pack *to);

/* Compares a revision, which must be the latest, with its skills today. */
void update_init_local(struct update *u, struct store *s,
		       const struct pack *latest);

void update_release(struct update *u);

/* The skill's later version, or its only one. */
const struct version *updated_version(const struct updated_skill *skill);

/* The skill that a path inside the pack lies in, after the update; or NULL. */
const struct updated_skill *update_skill_at(const struct update *u,
					    const char *path);

/* The files of each side, by their paths inside the pack. Release both. */
int update_read_trees(const struct update *u, struct store *s,
		      struct tree *before, struct tree *after);

/* The member's version as it was installed. */
bool member_version(struct store *s, const struct pack_member *m,
		    struct version *v);

/* The member of `to` that is `m` of `from`, even if it has moved; or NULL. */
const struct pack_member *member_counterpart(const struct pack *from,
					     const struct pack_member *m,
					     const struct pack *to);

/* Is the member the pack's top folder? */
bool member_is_top(const struct pack_member *m);

#endif
