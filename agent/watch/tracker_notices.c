/* Puts into words what the survey could not cover. */
#include "agent/watch/tracked_dir.h"
#include "scanner/base/path.h"

void tracker_note_obstacle(struct tracker *s, const char *route,
			   enum obstacle why, int error)
{
	struct notices *list = &s->obstacles;
	char *detail;

	if (why == OBSTACLE_IGNORED) {
		notices_add(list, NOTICE_IGNORED, route, "");
		return;
	}
	if (why == OBSTACLE_UNREADABLE)
		detail = xstrdup(strerror(error));
	else if (why == OBSTACLE_TOO_DEEP)
		detail = xformat("deeper than the limit of %lld levels; see "
				 "the depth setting",
				 (long long)s->recorder->settings->depth);
	else
		detail = xformat("only the first %d folders are walked",
				 WALK_FOLDERS_MAX);
	notices_add(list,
		    why == OBSTACLE_UNREADABLE ? "unreadable" : "not-walked",
		    route, detail);
	free(detail);
}

/* Still on the disk and not found, with no obstacle that would explain it. */
static bool is_out_of_reach(const struct tracker *s,
			    const struct tracked_dir *tracked_dir)
{
	if (tracked_dir->present || tracked_dir->turn || tracked_dir->held ||
	    !table_get(&s->recorder->roots.known, span_of(tracked_dir->root)))
		return false;
	EACH (n, s->obstacles)
		if (!str_eq(n->cause, NOTICE_IGNORED) &&
		    path_below(tracked_dir->route, n->path))
			return false;
	return true;
}

static void add_uncovered(struct notices *out,
			  const struct tracked_dir *tracked_dir,
			  const char *below, const char *reason)
{
	char *path = path_join(tracked_dir->route, below);

	notices_add(out, NOTICE_UNCOVERED, path, reason);
	free(path);
}

/* Last, so that a crowded cache takes no place in the list from a link. */
static void gather_runtime(const struct tracker *s, struct notices *out)
{
	EACH (it, s->dirs) {
		const struct strings *paths = &(*it)->extras.runtime;

		for (size_t i = 0;
		     (*it)->present && i < paths->n && i <= NOTICES_MAX; i++)
			add_uncovered(
				out, *it, paths->v[i],
				"runtime data: a recent copy is kept, and "
				"no versions");
	}
}

static void gather(const struct tracker *s, struct notices *out)
{
	EACH (n, s->obstacles)
		notices_add(out, n->cause, n->path, n->detail);
	EACH (it, s->dirs) {
		const struct tracked_dir *tracked_dir = *it;

		if (is_out_of_reach(s, tracked_dir))
			notices_add(out, "not-walked", tracked_dir->route,
				    "the skill is still there, but the search "
				    "no longer reaches it");
		if (!tracked_dir->present)
			continue;
		EACH (u, tracked_dir->extras.uncovered)
			add_uncovered(out, tracked_dir, u->path, u->reason);
		if (tracked_dir->error)
			notices_add(out, "unreadable", tracked_dir->route,
				    strerror(tracked_dir->error));
		else if (tracked_dir->partial)
			notices_add(out, "partial", tracked_dir->route,
				    "over 10,000 files or 32 levels, or a part "
				    "cannot be read");
		if (tracked_dir->hard_linked && s->mirror.owner)
			notices_add(out, "polling", tracked_dir->root,
				    "changes may not be reported here: files "
				    "have hard links");
		else if (tracked_dir->silent)
			notices_add(out, "polling", tracked_dir->root,
				    "changes may not be reported here: one "
				    "came without an event");
	}
}

void tracker_notices(struct tracker *s, struct notices *out)
{
	if (!s->noticed) {
		notices_release(&s->notices);
		gather(s, &s->notices);
		gather_runtime(s, &s->notices);
		s->noticed = true;
	}
	EACH (n, s->notices)
		notices_add(out, n->cause, n->path, n->detail);
}
