#include "agent/watch/relink.h"

#include "scanner/base/path.h"

/*
 * When a link came or went, which without a watcher may be long before we saw
 * it: the last change to whatever is left of its path.
 */
static int64_t time_changed(const char *path, bool came)
{
	struct stat st = stat_nearest(path, lstat);

	/* A link that is still there has stopped leading to the skill. */
	if (!came && S_ISLNK(st.st_mode))
		return clock_now();
	return MIN(clock_ms(st.st_ctim), clock_now());
}

/* Adds a change for each link that `a` has and `b` lacks. It borrows `a`. */
static void add_changes(struct link_history *out, const struct skill_links *a,
			const struct skill_links *b, bool came)
{
	EACH (link, *a)
		if (!str_eq(skill_links_get(b, link->path), link->text))
			PUSH(*out,
			     (struct link_change){ .link = *link,
						   .came = came,
						   .written = time_changed(
							   link->path, came) });
}

void relink_record(struct store *s, const struct version *latest,
		   const struct skill_links *found)
{
	struct link_history history, changes = { 0 };
	struct skill_links recorded;

	link_history_get(s, latest->skill, &history);
	links_now(&history, &recorded);
	add_changes(&changes, &recorded, found, false);
	add_changes(&changes, found, &recorded, true);
	if (changes.n)
		link_append(s, latest, &changes);
	free(changes.v);
	skill_links_release(&recorded);
	link_history_release(&history);
}
