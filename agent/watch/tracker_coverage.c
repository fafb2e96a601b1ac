/* Says what the tracker could not cover, from what its walks and scans met. */
#include "agent/watch/tracker.h"

#include "agent/watch/tracked_item.h"
#include "scanner/base/path.h"

static void add_uncovered(struct coverage_notes *out,
			  const struct tracked_item *item, const char *below,
			  const char *reason)
{
	char *path = path_join(item->logical_path, below);

	coverage_add(out, COVERAGE_UNCOVERED, path, reason);
	free(path);
}

/* Is the skill still on the disk but not found, with no obstacle to blame? */
static bool is_out_of_reach(const struct tracker *t,
			    const struct tracked_item *item)
{
	if (item->present || item->turn || item->in_operation ||
	    item->kind != KIND_SKILL ||
	    !table_get(&t->recorder->roots.known, span_of(item->root)))
		return false;
	EACH (n, t->obstacles)
		if (!str_eq(n->cause, COVERAGE_IGNORED) &&
		    path_below(item->logical_path, n->path))
			return false;
	return true;
}

/* `error` is a path, perhaps with a line, and then ": " and the cause. */
static void add_unread_settings(struct coverage_notes *out, const char *error)
{
	struct span path =
		span_take(span_of(error), span_find(span_of(error), ": "));
	char *place = span_dup(path);
	char *detail = xformat("any folders that it names are not known%s",
			       error + path.n);

	coverage_add(out, COVERAGE_UNCOVERED, place, detail);
	free(detail);
	free(place);
}

static void gather_coverage(const struct tracker *t, struct coverage_notes *out)
{
	EACH (n, t->obstacles)
		coverage_add(out, n->cause, n->path, n->detail);
	EACH (error, t->recorder->roots.unread)
		add_unread_settings(out, *error);
	EACH (it, t->items) {
		const struct tracked_item *item = *it;

		if (is_out_of_reach(t, item))
			coverage_add(out, "not-walked", item->logical_path,
				     "the skill is still there, but the search "
				     "no longer reaches it");
		if (!item->present)
			continue;
		EACH (u, item->extras.uncovered)
			add_uncovered(out, item, u->path, u->reason);
		if (item->error)
			coverage_add(out, "unreadable", item->logical_path,
				     strerror(item->error));
		else if (item->partial)
			coverage_add(
				out, "partial", item->logical_path,
				"over 10,000 files or 32 levels, or a part "
				"cannot be read");
		if (item->hard_linked && t->mirror.owner)
			coverage_add(out, "polling", item->root,
				     "changes may not be reported here: files "
				     "have hard links");
		else if (item->silent)
			coverage_add(out, "polling", item->root,
				     "changes may not be reported here: one "
				     "came without an event");
	}
	/* Last, so that a large cache does not crowd a link out of the list. */
	EACH (it, t->items) {
		const struct strings *paths = &(*it)->extras.runtime;

		for (size_t i = 0;
		     (*it)->present && i < paths->n && i <= COVERAGE_NOTES_MAX;
		     i++)
			add_uncovered(
				out, *it, paths->v[i],
				"runtime data: a recent copy is kept, and "
				"no versions");
	}
}

void tracker_coverage(struct tracker *t, struct coverage_notes *out)
{
	if (!t->coverage_valid) {
		coverage_release(&t->coverage);
		gather_coverage(t, &t->coverage);
		t->coverage_valid = true;
	}
	EACH (n, t->coverage)
		coverage_add(out, n->cause, n->path, n->detail);
}
