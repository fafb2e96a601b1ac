#include "agent/watch/tracker.h"

#include <errno.h>
#include <sys/stat.h>

#include "agent/record/crash.h"
#include "agent/record/skills.h"
#include "agent/store/revocation.h"
#include "agent/watch/relink.h"
#include "agent/watch/tracked_item.h"
#include "scanner/base/clock.h"
#include "scanner/base/path.h"
#include "scanner/tree/walk.h"

/*
 * The walk skips the files of a skill that make no version: runtime data,
 * temporary files and dependencies. A change to those waits this long for a
 * scan.
 */
#define RESCAN_DELAY (5 * SECOND)

/* The context of one walk. */
struct tracker_walk {
	struct tracker *tracker;
	const struct turn_clock *now;
	enum cause cause;
};

static struct tracked_item *tracked_item_new(struct tracker *t,
					     const char *path)
{
	struct tracked_item *item = xcalloc(1, sizeof(*item));

	item->path = xstrdup(path);
	item->scanned_at = store_get(t->recorder->store, META_LAST_SCAN);
	table_put(&t->by_path, span_of(path), item);
	PUSH(t->items, item);
	return item;
}

static void tracked_item_free(void *value)
{
	struct tracked_item *item = value;

	free(item->path);
	free(item->logical_path);
	free(item->root);
	skill_links_release(&item->links);
	snapshot_extras_release(&item->extras);
	free(item);
}

static void add_recorded(void *context, void *value)
{
	const struct version *v = &((const struct skill *)value)->latest;
	struct tracked_item *item = tracked_item_new(context, v->path);

	item->logical_path = xstrdup(v->logical_path);
	item->root = xstrdup(v->root);
	item->kind = v->kind;
	item->present = true;
}

static int by_path(const void *a, const void *b)
{
	return strcmp((*(struct tracked_item *const *)a)->path,
		      (*(struct tracked_item *const *)b)->path);
}

void tracker_init(struct tracker *t, struct recorder *r,
		  const struct mirror_owner *owner)
{
	*t = (struct tracker){ .recorder = r, .rescan_at = NEVER };
	process_writes_init(&t->process_writes, &r->profiles);
	mirror_init(&t->mirror, &r->ignore, owner);
	t->mirror.epoch = 1;
	table_each(&r->skills, add_recorded, t);
	SORT(t->items, by_path);
}

void tracker_release(struct tracker *t)
{
	mirror_release(&t->mirror);
	import_cache_release(&t->imports);
	buried_release(&t->buried);
	followed_worktrees_release(&t->worktrees);
	process_writes_forget(&t->process_writes);
	table_release(&t->by_path, tracked_item_free);
	coverage_release(&t->obstacles);
	coverage_release(&t->coverage);
	free(t->items.v);
	*t = (struct tracker){ 0 };
}

/* Notes that the skill has changed, and is to be scanned once it is quiet. */
static void unsettle(struct tracker *t, struct tracked_item *item,
		     const struct turn_clock *now, enum cause cause)
{
	int64_t settle = t->recorder->settings->settle;
	bool reported = cause == CAUSE_EVENTS;

	if (!item->turn) {
		t->coverage_valid = false;
		t->unsettled++;
		item->turn = now->turn;
		item->began = item->quiet = now->steady;
		item->since = reported ? now->wall - settle : item->scanned_at;
		item->reported = item->empty = false;
		item->unexpected = cause == CAUSE_CHECK;
	}
	if (reported) {
		item->reported = true;
		item->quiet = now->steady + settle;
	}
}

static void rescan_by(struct tracker *t, struct tracked_item *item,
		      int64_t time)
{
	if (!item->rescan_at || time < item->rescan_at)
		item->rescan_at = time;
	t->rescan_at = MIN(t->rescan_at, time);
}

/* A file in a skill's folder is recorded as a part of that skill. */
static bool is_in_skill(const struct tracker *t, const char *path)
{
	const struct tracked_item *around;
	char *dir = xstrdup(path);

	path_up(dir);
	around = table_get_nearest(&t->by_path, dir);
	free(dir);
	return around && around->walk == t->walks;
}

/* Was it there before we first looked in its place? */
static bool is_old(const struct tracker_walk *w,
		   const struct tracked_item *item,
		   const struct found_item *found)
{
	const struct recorder *r = w->tracker->recorder;
	struct stat st;

	if (found->root)
		return table_get(&r->roots.unwalked, span_of(found->root));
	/* Nothing says since when a file has been imported. */
	return r->roots.unwalked.n || (lstat(item->path, &st) == 0 &&
				       clock_ms(st.st_ctim) < item->scanned_at);
}

static void on_found(void *context, const struct found_item *walked)
{
	struct found_item found = *walked;
	const struct tracker_walk *w = context;
	struct tracker *t = w->tracker;
	bool is_file = found.kind != KIND_SKILL;
	char *path = node_path(is_file ? found.file : found.dir);
	struct tracked_item *item = table_get(&t->by_path, span_of(path));

	if (is_file && is_in_skill(t, path)) {
		free(path);
		return;
	}
	if (!item) {
		item = tracked_item_new(t, path);
		item->new_root = is_old(w, item, &found);
	}
	item->kind = found.kind;
	EACH (followed, item->extras.followed)
		found_item_add_path(&found, &t->mirror, *followed);
	if (found.skipped_changed) {
		item->skipped_changed = t->skipped_changed = true;
		rescan_by(t, item, w->now->steady + RESCAN_DELAY);
	}
	if (found.state != item->state || !item->present ||
	    !str_eq(item->logical_path, found.logical_path)) {
		str_set(&item->logical_path, found.logical_path);
		str_set(&item->root, is_file ? found.logical_path : found.root);
		if (is_file)
			path_up(item->root);
		/* A mirror that was just read afresh knows of no open files. */
		if (w->cause == CAUSE_EVENTS)
			item->writing = found.writing > item->scanned_tick;
		item->empty = false;
		unsettle(t, item, w->now, w->cause);
	}
	if (!item->present)
		skills_set_vanished(t->recorder, path, false);
	item->present = true;
	item->in_operation = false;
	item->polled = found.polled;
	item->tick = found.tick;
	item->state = found.state;
	item->walk = t->walks;
	free(path);
}

/*
 * Links settle as files do, so one that is removed and made again is no news.
 */
static void on_links(void *context, const struct node *dir,
		     struct skill_links *links, bool complete)
{
	const struct tracker_walk *w = context;
	struct tracker *t = w->tracker;
	char *path = node_path(dir);
	struct tracked_item *item = table_get(&t->by_path, span_of(path));

	/* A file in a skill is no item. */
	if (!item || item->walk != t->walks) {
		skill_links_release(links);
		free(path);
		return;
	}
	if (!skill_links_equal(links, &item->links)) {
		item->linked_skill = 0;
		unsettle(t, item, w->now, w->cause);
	}
	skill_links_release(&item->links);
	item->links = *links;
	if (!complete) {
		char *detail = xformat("only %d of the links that lead to it "
				       "are recorded",
				       SKILL_LINKS_MAX);

		coverage_add(&t->obstacles, COVERAGE_UNCOVERED,
			     item->logical_path, detail);
		free(detail);
	}
	free(path);
}

static const struct strings *on_ignored(void *context, const char *logical_path,
					const struct node *dir)
{
	struct tracker *t = ((const struct tracker_walk *)context)->tracker;
	const struct recorder *r = t->recorder;
	char *path = node_path(dir);
	bool ours = str_eq(path, r->ignore.state_dir);

	free(path);
	return !ours && table_get_nearest(&r->roots.loaded, logical_path)
		       ? buried_find(&t->buried, dir)
		       : NULL;
}

static void on_obstacle(void *context, const char *logical_path,
			enum obstacle obstacle, int error)
{
	struct tracker *t = ((const struct tracker_walk *)context)->tracker;
	char *detail = NULL;

	if (obstacle == OBSTACLE_IGNORED)
		coverage_add(&t->obstacles, COVERAGE_IGNORED, logical_path, "");
	else if (obstacle == OBSTACLE_UNREADABLE)
		coverage_add(&t->obstacles, "unreadable", logical_path,
			     strerror(error));
	else if (obstacle == OBSTACLE_TOO_DEEP)
		detail = xformat("deeper than the limit of %lld levels; see "
				 "the depth setting",
				 (long long)t->recorder->settings->depth);
	else if (obstacle == OBSTACLE_IMPORTS)
		detail = xformat("only its first %d imports are followed",
				 IMPORTS_MAX);
	else
		detail = xformat("only the first %d folders are walked",
				 WALK_FOLDERS_MAX);
	if (detail)
		coverage_add(&t->obstacles, "not-walked", logical_path, detail);
	free(detail);
}

/*
 * When a missing skill went: the last change to what is left of its logical
 * path.
 */
static int64_t time_vanished(const struct tracked_item *item)
{
	char *logical_path = path_real_dir(item->logical_path);
	struct stat st = stat_nearest(logical_path, lstat);
	int64_t time = clock_ms(st.st_ctim);

	/* A link keeps its time when its target goes. */
	if (S_ISLNK(st.st_mode)) {
		char *target = path_real_dangling(logical_path);

		time = MAX(time, clock_ms(stat_nearest(target, lstat).st_ctim));
		free(target);
	}
	free(logical_path);
	return time;
}

void tracker_walk(struct tracker *t, const struct turn_clock *now,
		  enum cause cause)
{
	struct roots *roots = &t->recorder->roots;
	struct tracker_walk context = { t, now, cause };
	struct walk w = { &t->mirror, (int)t->recorder->settings->depth,
			  on_found, on_obstacle, &context };
	bool settled;

	t->walks++;
	t->coverage_valid = false;
	coverage_release(&t->obstacles);
	/* A new work tree may bring back what was revoked. */
	if (t->mirror.owner && revocations_exist(t->recorder->store))
		worktrees_follow(&t->worktrees, t->recorder, &t->mirror);
	settled = roots_refresh(roots, &t->mirror);
	walk_roots_and_links(&w, &roots->paths, on_ignored, on_links);
	buried_sweep(&t->buried);
	walk_files(&w, &roots->files, &t->imports, on_links);
	EACH (it, t->items) {
		struct tracked_item *item = *it;

		if (item->walk == t->walks ||
		    (!item->present && cause == CAUSE_EVENTS))
			continue;
		if (item->present) {
			item->vanished_at = time_vanished(item);
			skills_set_vanished(t->recorder, item->path, true);
		}
		item->present = item->writing = false;
		unsettle(t, item, now, cause);
	}
	roots_walked(roots);
	t->mirror.changed = !settled && t->mirror.owner;
}

void tracker_events_lost(struct tracker *t)
{
	/* The processes that we did see may not have been the last to write. */
	process_writes_forget(&t->process_writes);
	EACH (item, t->items) {
		struct skill *skill =
			table_get(&t->recorder->skills, span_of((*item)->path));

		for (size_t i = 0; skill && i < skill->known.n; i++)
			skill->known.v[i].stamp = 0;
	}
}

void tracker_poll(struct tracker *t, const struct turn_clock *now)
{
	EACH (item, t->items)
		if ((*item)->hard_linked || (*item)->silent)
			unsettle(t, *item, now, CAUSE_GAP);
}

/*
 * When an unsettled skill is to be scanned. One that is missing or empty is
 * most often on its way back, so it gets the longest delay unless someone is
 * waiting. One with a file open for writing always gets the longest.
 */
static int64_t due_at(const struct tracker *t, const struct tracked_item *item,
		      bool hurried)
{
	int64_t deadline = item->began + t->recorder->settings->max_delay;

	if (item->writing || (!hurried && (!item->present || item->empty)))
		return deadline;
	return MIN(item->quiet, deadline);
}

static void mark_settled(struct tracker *t, struct tracked_item *item,
			 const struct turn_clock *now)
{
	t->coverage_valid = false;
	t->unsettled -= item->turn != 0;
	item->turn = 0;
	item->scanned_tick = item->tick;
	item->last_mark = t->process_writes.serial;
	item->scanned_at = now->wall;
	item->writing = item->deferred = false;
}

static void record_links(struct tracker *t, struct tracked_item *item)
{
	const struct skill *skill =
		table_get(&t->recorder->skills, span_of(item->path));

	if (!skill || skill->latest.skill == item->linked_skill)
		return;
	relink_record(t->recorder->store, &skill->latest, &item->links);
	item->linked_skill = skill->latest.skill;
}

/* With `forced`, records the skill even if it seems to be still being saved. */
static void scan_item(struct tracker *t, struct tracked_item *item,
		      const struct turn_clock *now, bool forced)
{
	/* Any write that is older than this has had its event read. */
	int64_t margin = t->recorder->settings->settle / 2;
	struct skill_scan scan = {
		.kind = item->kind,
		.path = item->path,
		.logical_path = item->logical_path,
		.root = item->root,
		.process_writes = &t->process_writes,
		.last_mark = item->last_mark,
		.new_root = item->new_root,
		.since = item->turn ? item->since : item->scanned_at,
		.quiet_from = forced ? NEVER : now->wall - margin,
		.folders_too = !item->reported,
		.wait_for_text = !forced && !now->hurried
	};
	struct scan_result result = { .status = SCAN_FAILED };
	struct snapshot_extras *extras = &result.extras;
	bool recorded, same_followed;

	if (crash_begin(t->recorder->store, WORK_SKILL, item->path)) {
		result = skills_scan(t->recorder, &scan);
		crash_end();
	}
	item->empty = result.status == SCAN_EMPTY;
	if (result.status == SCAN_BUSY)
		item->quiet = now->steady + margin;
	if (result.status == SCAN_BUSY || result.status == SCAN_EMPTY) {
		snapshot_extras_release(extras);
		return;
	}
	recorded = result.status == SCAN_RECORDED;
	if (result.status != SCAN_OURS)
		record_links(t, item);
	same_followed =
		strings_equal(&item->extras.followed, &extras->followed);

	/* No event is expected for the files that the walk skips. */
	item->unexpected &= !item->skipped_changed && !item->extras.expires &&
			    !extras->dependencies && same_followed;
	t->polled -= item->hard_linked || item->silent;
	item->silent |= recorded && item->unexpected && !item->reported &&
			!item->polled && !item->hard_linked && !item->new_root;
	item->hard_linked = result.hard_linked;
	t->polled += item->hard_linked || item->silent;
	item->partial = result.partial;
	item->error = result.error == ENOENT ? 0 : result.error;
	item->new_root &= result.status == SCAN_FAILED;
	t->recorded += recorded;

	/* The next walk watches the followed paths, and causes a scan. */
	if (t->mirror.owner && !same_followed)
		t->mirror.changed = true;
	if (result.copy_pending || (extras->dependencies && recorded))
		rescan_by(t, item, now->steady + RESCAN_DELAY);
	if (extras->expires)
		rescan_by(t, item,
			  now->steady +
				  MAX(extras->expires - now->wall, SECOND));
	snapshot_extras_release(&item->extras);
	item->extras = *extras;
	mark_settled(t, item, now);
}

/*
 * Records a missing skill as removed, and frees `item`. Returns false, and does
 * neither, if the skill is only out of the walk's reach or an operation has it.
 */
static bool remove_item(struct tracker *t, struct tracked_item *item,
			const struct turn_clock *now)
{
	bool tracked = table_get(&t->recorder->skills, span_of(item->path));
	struct skill_scan scan = { .path = item->path,
				   .process_writes = &t->process_writes,
				   .last_mark = item->last_mark,
				   .since = item->since };
	bool stays = tracked &&
		     logical_path_leads_to(item->logical_path, item->path);

	/* A file that has lost its import may still be restored or cleaned. */
	if (stays && item->kind != KIND_SKILL)
		scan_item(t, item, now, true);
	mark_settled(t, item, now);
	if (stays)
		return false;
	item->in_operation =
		!skills_remove(t->recorder, &scan, item->vanished_at);
	if (item->in_operation)
		return false;
	t->recorded += tracked;
	t->polled -= item->hard_linked || item->silent;
	table_remove(&t->by_path, span_of(item->path));
	tracked_item_free(item);
	return true;
}

/*
 * Scans the skills that are present and due. A pack has more skills than one
 * turn has time for, so some are deferred; those then come after any that has
 * become due since. Returns whether some are left.
 */
static bool scan_due(struct tracker *t, const struct turn_clock *now)
{
	int64_t max_delay = t->recorder->settings->max_delay;
	bool left = false;

	for (int deferred = 0; deferred < 2; deferred++) {
		bool first = true;

		EACH (it, t->items) {
			struct tracked_item *item = *it;

			if (!item->turn || !item->present ||
			    item->deferred != deferred ||
			    due_at(t, item, now->hurried) > now->steady)
				continue;
			if (first || clock_steady() < now->until)
				scan_item(t, item, now,
					  now->steady >=
						  item->began + max_delay);
			else
				left = item->deferred = true;
			first = false;
		}
	}
	return left;
}

/* A missing skill waits while a new one arrives, since it may have moved. */
static void remove_due(struct tracker *t, const struct turn_clock *now)
{
	bool arriving = false;
	size_t n = 0;

	EACH (it, t->items)
		arriving |=
			(*it)->turn && (*it)->present &&
			!table_get(&t->recorder->skills, span_of((*it)->path));
	EACH (it, t->items) {
		struct tracked_item *item = *it;
		bool missing = item->turn && !item->present;
		bool due =
			missing && due_at(t, item, now->hurried && !arriving) <=
					   now->steady;

		if (missing && !due && arriving)
			item->quiet =
				now->steady + t->recorder->settings->settle / 2;
		if (!due || !remove_item(t, item, now))
			t->items.v[n++] = item;
	}
	t->items.n = n;
}

void tracker_settle(struct tracker *t, const struct turn_clock *now)
{
	/* Someone who is waiting may have just made a log executable, say. */
	if (t->rescan_at <= now->steady ||
	    (t->skipped_changed && now->hurried)) {
		t->mirror.epoch++;
		t->rescan_at = NEVER;
		t->skipped_changed = false;
		EACH (it, t->items) {
			struct tracked_item *item = *it;

			if (item->rescan_at &&
			    (item->rescan_at <= now->steady ||
			     (item->skipped_changed && now->hurried))) {
				item->rescan_at = 0;
				item->skipped_changed = false;
				if (item->present)
					unsettle(t, item, now, CAUSE_GAP);
			}
			t->skipped_changed |= item->skipped_changed;
			if (item->rescan_at)
				t->rescan_at =
					MIN(t->rescan_at, item->rescan_at);
		}
	}
	if (t->unsettled && !scan_due(t, now))
		remove_due(t, now);
	/* If changes never all settle at once, old marks must still go. */
	if (!t->unsettled ||
	    t->process_writes.began <
		    now->steady - MINUTE - t->recorder->settings->max_delay)
		process_writes_forget(&t->process_writes);
}

void tracker_make_due(struct tracker *t, const struct turn_clock *now,
		      const char *path)
{
	struct tracked_item *item = table_get(&t->by_path, span_of(path));

	if (!item)
		return;
	unsettle(t, item, now, CAUSE_GAP);
	item->began = now->steady - t->recorder->settings->max_delay;
}

int64_t tracker_due(const struct tracker *t, bool hurried)
{
	int64_t due = t->mirror.changed ? 0 : t->rescan_at;

	for (size_t i = 0; i < t->items.n && t->unsettled; i++)
		if (t->items.v[i]->turn)
			due = MIN(due, due_at(t, t->items.v[i], hurried));
	return due;
}

bool tracker_passed(const struct tracker *t, uint64_t turn)
{
	for (size_t i = 0; i < t->items.n && t->unsettled; i++)
		if (t->items.v[i]->turn && t->items.v[i]->turn <= turn)
			return false;
	return true;
}

int64_t tracker_vanished_at(const struct tracker *t, const char *path)
{
	const struct tracked_item *item = table_get_nearest(&t->by_path, path);

	return item && !item->present ? item->vanished_at : 0;
}

bool tracker_record_now(struct tracker *t, const struct turn_clock *now,
			const char *path)
{
	struct tracked_item *item = table_get_nearest(&t->by_path, path);

	if (!item)
		return false;
	/* One scan serves all the writes of a batch, which came before it. */
	if (item->asked == now->turn && !item->turn)
		return true;
	item->asked = now->turn;
	item->reported = true;
	if (item->present)
		scan_item(t, item, now, true);
	return true;
}
