/*
 * The chain's link entries: which symbolic links came to lead to a skill, and
 * which ceased to. A skill's removal has no such entry, and leaves its links as
 * they were last seen.
 */
#ifndef STORE_LINK_H
#define STORE_LINK_H

#include "agent/store/version.h"
#include "scanner/base/clock.h"
#include "scanner/tree/links.h"

#define ENTRY_LINK "link"

/*
 * A link that goes no longer than this before a version ends is taken to have
 * gone with it, as when a skill is uninstalled by two commands.
 */
#define LINK_GRACE (10 * MINUTE)

struct link_change {
	struct skill_link link;
	bool came;
	int64_t written; /* when it happened, at the latest */
	/* Of the entry. `version` was the skill's latest. */
	int64_t seq, time, version;
};

/* Oldest first. All zeros is empty. */
struct link_history {
	struct link_change *v;
	size_t n, cap;
};

void link_history_get(struct store *s, int64_t skill, struct link_history *out);
void link_history_release(struct link_history *h);

/* Has a link at this path ever led to the item? */
bool link_had(struct store *s, int64_t skill, const char *path);

/* Chains the changes as one entry about a skill's latest version. */
void link_append(struct store *s, const struct version *latest,
		 const struct link_history *changes);

/* Each fills `out` with the links that led to the skill: now, or at a time. */
void links_now(const struct link_history *h, struct skill_links *out);
void links_at_time(const struct link_history *h, int64_t time,
		   struct skill_links *out);

/*
 * Fills `out` with the links that `v` had when `next` replaced it, and those
 * that it lost within LINK_GRACE before. If `next` is all zeros, these are the
 * present links. A removal has none.
 */
void links_of_version(const struct link_history *h, const struct version *v,
		      const struct version *next, struct skill_links *out);

/*
 * Fills `out` with the links that went last, together or within LINK_GRACE, and
 * have not come back. Only the entries after `seq` count.
 */
void links_lost_last(const struct link_history *h, int64_t seq,
		     struct skill_links *out);

/* What output says about a version's links. */
struct version_links {
	struct skill_links had;	     /* as links_of_version() gives them */
	struct link_history changes; /* while it was the latest version */
	/* For a removal, when the last link before it went; or 0. */
	int64_t unlinked;
};

void version_links_get(struct store *s, const struct version *v,
		       struct version_links *out);
void version_links_release(struct version_links *l);

/* For output. Sets "links" and "link_changes". */
void version_links_describe(json_object *o, const struct version_links *l);

/* "linked" or "unlinked". */
const char *link_change_name(const struct link_change *c);

#endif
