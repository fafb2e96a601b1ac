#include "agent/watch/tracker.h"

#include <errno.h>
#include <sys/stat.h>

#include "agent/record/crash.h"
#include "agent/record/skills.h"
#include "agent/watch/relink.h"
#include "scanner/base/clock.h"
#include "scanner/base/path.h"
#include "scanner/tree/walk.h"

/*
 * The walk skips the files of a skill that make no version: runtime data,
 * temporary files and dependencies. A change to those waits this long for a
 * scan.
 */
#define RESCAN_DELAY (5 * SECOND)

/* A directory or a file that is an item, or was one at the last scan. */
struct tracked_dir {
	enum item_kind kind;
	char *path, *logical_path, *root;
	bool present;  /* the last walk found it */
	bool new_root; /* its root's first walk found it; until it is read */
	uint64_t walk; /* the last walk that found it */
	uint64_t state, tick; /* as that walk gave them */
	uint64_t asked;	      /* the turn of the last tracker_record_now() */

	struct skill_links links; /* that the last walk found */
	int64_t linked_skill;	  /* for which they are recorded, or 0 */

	/* For the files that the walk skips: */
	int64_t rescan_at;    /* by the steady clock; or 0 */
	bool skipped_changed; /* one of them has changed */

	/* While it is unsettled: */
	uint64_t turn; /* in which it became so; 0 while it is settled */
	int64_t began; /* when it became so, by the steady clock */
	int64_t quiet; /* when it will count as quiet, by the steady clock */
	int64_t since, vanished_at; /* by the wall clock */
	bool reported;		    /* an event has reported the change */
	bool unexpected;	    /* a routine check found the change */
	bool writing;		    /* a file is open for writing */
	bool empty;		    /* its SKILL.md is empty */
	bool deferred; /* it was due in a turn that had no time for it */

	/* As of the last scan: */
	int64_t scanned_at; /* by the wall clock */
	uint64_t scanned_tick;
	uint64_t last_mark; /* the last process write that the scan saw */
	bool polled, hard_linked, partial;
	bool silent;	   /* it has changed without an event */
	bool in_operation; /* an unfinished operation has taken it away */
	int error;
	struct snapshot_extras extras;
};

/* The context of one walk. */
struct tracker_walk {
	struct tracker *tracker;
	const struct turn_clock *now;
	enum cause cause;
};

static struct tracked_dir *tracked_dir_new(struct tracker *t, const char *path)
{
	struct tracked_dir *d = xcalloc(1, sizeof(*d));

	d->path = xstrdup(path);
	d->scanned_at = store_get(t->recorder->store, META_LAST_SCAN);
	table_put(&t->by_path, span_of(path), d);
	PUSH(t->dirs, d);
	return d;
}

static void tracked_dir_free(void *value)
{
	struct tracked_dir *d = value;

	free(d->path);
	free(d->logical_path);
	free(d->root);
	skill_links_release(&d->links);
	snapshot_extras_release(&d->extras);
	free(d);
}

static void add_recorded(void *context, void *value)
{
	const struct version *v = &((const struct skill *)value)->latest;
	struct tracked_dir *d = tracked_dir_new(context, v->path);

	d->logical_path = xstrdup(v->logical_path);
	d->root = xstrdup(v->root);
	d->kind = v->kind;
	d->present = true;
}

static int by_path(const void *a, const void *b)
{
	return strcmp((*(struct tracked_dir *const *)a)->path,
		      (*(struct tracked_dir *const *)b)->path);
}

void tracker_init(struct tracker *t, struct recorder *r,
		  const struct mirror_owner *owner)
{
	*t = (struct tracker){ .recorder = r, .rescan_at = NEVER };
	process_writes_init(&t->process_writes, &r->profiles);
	mirror_init(&t->mirror, &r->ignore, owner);
	t->mirror.epoch = 1;
	table_each(&r->skills, add_recorded, t);
	SORT(t->dirs, by_path);
}

void tracker_release(struct tracker *t)
{
	mirror_release(&t->mirror);
	import_cache_release(&t->imports);
	buried_release(&t->buried);
	process_writes_forget(&t->process_writes);
	table_release(&t->by_path, tracked_dir_free);
	coverage_release(&t->obstacles);
	coverage_release(&t->coverage);
	free(t->dirs.v);
	*t = (struct tracker){ 0 };
}

/* Notes that the skill has changed, and is to be scanned once it is quiet. */
static void unsettle(struct tracker *t, struct tracked_dir *d,
		     const struct turn_clock *now, enum cause cause)
{
	int64_t settle = t->recorder->settings->settle;
	bool reported = cause == CAUSE_EVENTS;

	if (!d->turn) {
		t->coverage_valid = false;
		t->unsettled++;
		d->turn = now->turn;
		d->began = d->quiet = now->steady;
		d->since = reported ? now->wall - settle : d->scanned_at;
		d->reported = d->empty = false;
		d->unexpected = cause == CAUSE_CHECK;
	}
	if (reported) {
		d->reported = true;
		d->quiet = now->steady + settle;
	}
}

static void rescan_by(struct tracker *t, struct tracked_dir *d, int64_t time)
{
	if (!d->rescan_at || time < d->rescan_at)
		d->rescan_at = time;
	t->rescan_at = MIN(t->rescan_at, time);
}

/* A file in a skill's folder is recorded as a part of that skill. */
static bool is_in_skill(const struct tracker *t, const char *path)
{
	const struct tracked_dir *around;
	char *dir = xstrdup(path);

	path_up(dir);
	around = table_get_nearest(&t->by_path, dir);
	free(dir);
	return around && around->walk == t->walks;
}

/* Was it there before we first looked in its place? */
static bool is_old(const struct tracker_walk *w, const struct tracked_dir *d,
		   const struct found_skill *found)
{
	const struct recorder *r = w->tracker->recorder;
	struct stat st;

	if (found->root)
		return table_get(&r->roots.unwalked, span_of(found->root));
	/* Nothing says since when a file has been imported. */
	return r->roots.unwalked.n || (lstat(d->path, &st) == 0 &&
				       clock_ms(st.st_ctim) < d->scanned_at);
}

static void on_found(void *context, const struct found_skill *walked)
{
	struct found_skill skill = *walked;
	const struct tracker_walk *w = context;
	struct tracker *t = w->tracker;
	bool is_file = skill.kind != KIND_SKILL;
	char *path = node_path(is_file ? skill.file : skill.dir);
	struct tracked_dir *d = table_get(&t->by_path, span_of(path));

	if (is_file && is_in_skill(t, path)) {
		free(path);
		return;
	}
	if (!d) {
		d = tracked_dir_new(t, path);
		d->new_root = is_old(w, d, &skill);
	}
	d->kind = skill.kind;
	EACH (followed, d->extras.followed)
		found_skill_add_path(&skill, &t->mirror, *followed);
	if (skill.skipped_changed) {
		d->skipped_changed = t->skipped_changed = true;
		rescan_by(t, d, w->now->steady + RESCAN_DELAY);
	}
	if (skill.state != d->state || !d->present ||
	    !str_eq(d->logical_path, skill.logical_path)) {
		str_set(&d->logical_path, skill.logical_path);
		str_set(&d->root, is_file ? skill.logical_path : skill.root);
		if (is_file)
			path_up(d->root);
		/* A mirror that was just read afresh knows of no open files. */
		if (w->cause == CAUSE_EVENTS)
			d->writing = skill.writing > d->scanned_tick;
		d->empty = false;
		unsettle(t, d, w->now, w->cause);
	}
	if (!d->present)
		skills_set_vanished(t->recorder, path, false);
	d->present = true;
	d->in_operation = false;
	d->polled = skill.polled;
	d->tick = skill.tick;
	d->state = skill.state;
	d->walk = t->walks;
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
	struct tracked_dir *d = table_get(&t->by_path, span_of(path));

	/* A file in a skill is no item. */
	if (!d || d->walk != t->walks) {
		skill_links_release(links);
		free(path);
		return;
	}
	if (!skill_links_equal(links, &d->links)) {
		d->linked_skill = 0;
		unsettle(t, d, w->now, w->cause);
	}
	skill_links_release(&d->links);
	d->links = *links;
	if (!complete) {
		char *detail = xformat("only %d of the links that lead to it "
				       "are recorded",
				       SKILL_LINKS_MAX);

		coverage_add(&t->obstacles, COVERAGE_UNCOVERED, d->logical_path,
			     detail);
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
static int64_t time_vanished(const struct tracked_dir *d)
{
	char *logical_path = path_real_dir(d->logical_path);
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

	t->walks++;
	t->coverage_valid = false;
	coverage_release(&t->obstacles);
	roots_refresh(roots, &t->mirror);
	walk_roots_and_links(&w, &roots->paths, on_ignored, on_links);
	buried_sweep(&t->buried);
	walk_files(&w, &roots->files, &t->imports, on_links);
	EACH (it, t->dirs) {
		struct tracked_dir *d = *it;

		if (d->walk == t->walks ||
		    (!d->present && cause == CAUSE_EVENTS))
			continue;
		if (d->present) {
			d->vanished_at = time_vanished(d);
			skills_set_vanished(t->recorder, d->path, true);
		}
		d->present = d->writing = false;
		unsettle(t, d, now, cause);
	}
	roots_walked(roots);
	t->mirror.changed = false;
}

void tracker_events_lost(struct tracker *t)
{
	/* The processes that we did see may not have been the last to write. */
	process_writes_forget(&t->process_writes);
	EACH (d, t->dirs) {
		struct skill *skill =
			table_get(&t->recorder->skills, span_of((*d)->path));

		for (size_t i = 0; skill && i < skill->known.n; i++)
			skill->known.v[i].stamp = 0;
	}
}

void tracker_poll(struct tracker *t, const struct turn_clock *now)
{
	EACH (d, t->dirs)
		if ((*d)->hard_linked || (*d)->silent)
			unsettle(t, *d, now, CAUSE_GAP);
}

/*
 * When an unsettled skill is to be scanned. One that is missing or empty is
 * most often on its way back, so it gets the longest delay unless someone is
 * waiting. One with a file open for writing always gets the longest.
 */
static int64_t due_at(const struct tracker *t, const struct tracked_dir *d,
		      bool hurried)
{
	int64_t deadline = d->began + t->recorder->settings->max_delay;

	if (d->writing || (!hurried && (!d->present || d->empty)))
		return deadline;
	return MIN(d->quiet, deadline);
}

static void mark_settled(struct tracker *t, struct tracked_dir *d,
			 const struct turn_clock *now)
{
	t->coverage_valid = false;
	t->unsettled -= d->turn != 0;
	d->turn = 0;
	d->scanned_tick = d->tick;
	d->last_mark = t->process_writes.serial;
	d->scanned_at = now->wall;
	d->writing = d->deferred = false;
}

static void record_links(struct tracker *t, struct tracked_dir *d)
{
	const struct skill *skill =
		table_get(&t->recorder->skills, span_of(d->path));

	if (!skill || skill->latest.skill == d->linked_skill)
		return;
	relink_record(t->recorder->store, &skill->latest, &d->links);
	d->linked_skill = skill->latest.skill;
}

/* With `forced`, records the skill even if it seems to be still being saved. */
static void scan_dir(struct tracker *t, struct tracked_dir *d,
		     const struct turn_clock *now, bool forced)
{
	/* Any write that is older than this has had its event read. */
	int64_t margin = t->recorder->settings->settle / 2;
	struct skill_scan scan = { .kind = d->kind,
				   .path = d->path,
				   .logical_path = d->logical_path,
				   .root = d->root,
				   .process_writes = &t->process_writes,
				   .last_mark = d->last_mark,
				   .new_root = d->new_root,
				   .since = d->turn ? d->since : d->scanned_at,
				   .quiet_from =
					   forced ? NEVER : now->wall - margin,
				   .folders_too = !d->reported,
				   .wait_for_text = !forced && !now->hurried };
	struct scan_result result = { .status = SCAN_FAILED };
	struct snapshot_extras *extras = &result.extras;
	bool recorded, same_followed;

	if (crash_begin(t->recorder->store, WORK_SKILL, d->path)) {
		result = skills_scan(t->recorder, &scan);
		crash_end();
	}
	d->empty = result.status == SCAN_EMPTY;
	if (result.status == SCAN_BUSY)
		d->quiet = now->steady + margin;
	if (result.status == SCAN_BUSY || result.status == SCAN_EMPTY) {
		snapshot_extras_release(extras);
		return;
	}
	recorded = result.status == SCAN_RECORDED;
	if (result.status != SCAN_OURS)
		record_links(t, d);
	same_followed = strings_equal(&d->extras.followed, &extras->followed);

	/* No event is expected for the files that the walk skips. */
	d->unexpected &= !d->skipped_changed && !d->extras.expires &&
			 !extras->dependencies && same_followed;
	t->polled -= d->hard_linked || d->silent;
	d->silent |= recorded && d->unexpected && !d->reported && !d->polled &&
		     !d->hard_linked && !d->new_root;
	d->hard_linked = result.hard_linked;
	t->polled += d->hard_linked || d->silent;
	d->partial = result.partial;
	d->error = result.error == ENOENT ? 0 : result.error;
	d->new_root &= result.status == SCAN_FAILED;
	t->recorded += recorded;

	/* The next walk watches the followed paths, and causes a scan. */
	if (t->mirror.owner && !same_followed)
		t->mirror.changed = true;
	if (result.copy_pending || (extras->dependencies && recorded))
		rescan_by(t, d, now->steady + RESCAN_DELAY);
	if (extras->expires)
		rescan_by(t, d,
			  now->steady +
				  MAX(extras->expires - now->wall, SECOND));
	snapshot_extras_release(&d->extras);
	d->extras = *extras;
	mark_settled(t, d, now);
}

/*
 * Records a missing skill as removed, and frees `d`. Returns false, and does
 * neither, if the skill is only out of the walk's reach or an operation has it.
 */
static bool remove_dir(struct tracker *t, struct tracked_dir *d,
		       const struct turn_clock *now)
{
	bool tracked = table_get(&t->recorder->skills, span_of(d->path));
	struct skill_scan scan = { .path = d->path,
				   .process_writes = &t->process_writes,
				   .last_mark = d->last_mark,
				   .since = d->since };
	bool stays = tracked && logical_path_leads_to(d->logical_path, d->path);

	/* A file that has lost its import may still be restored or cleaned. */
	if (stays && d->kind != KIND_SKILL)
		scan_dir(t, d, now, true);
	mark_settled(t, d, now);
	if (stays)
		return false;
	d->in_operation = !skills_remove(t->recorder, &scan, d->vanished_at);
	if (d->in_operation)
		return false;
	t->recorded += tracked;
	t->polled -= d->hard_linked || d->silent;
	table_remove(&t->by_path, span_of(d->path));
	tracked_dir_free(d);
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

		EACH (it, t->dirs) {
			struct tracked_dir *d = *it;

			if (!d->turn || !d->present ||
			    d->deferred != deferred ||
			    due_at(t, d, now->hurried) > now->steady)
				continue;
			if (first || clock_steady() < now->until)
				scan_dir(t, d, now,
					 now->steady >= d->began + max_delay);
			else
				left = d->deferred = true;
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

	EACH (it, t->dirs)
		arriving |=
			(*it)->turn && (*it)->present &&
			!table_get(&t->recorder->skills, span_of((*it)->path));
	EACH (it, t->dirs) {
		struct tracked_dir *d = *it;
		bool missing = d->turn && !d->present;
		bool due = missing && due_at(t, d, now->hurried && !arriving) <=
					      now->steady;

		if (missing && !due && arriving)
			d->quiet =
				now->steady + t->recorder->settings->settle / 2;
		if (!due || !remove_dir(t, d, now))
			t->dirs.v[n++] = d;
	}
	t->dirs.n = n;
}

void tracker_settle(struct tracker *t, const struct turn_clock *now)
{
	/* Someone who is waiting may have just made a log executable, say. */
	if (t->rescan_at <= now->steady ||
	    (t->skipped_changed && now->hurried)) {
		t->mirror.epoch++;
		t->rescan_at = NEVER;
		t->skipped_changed = false;
		EACH (it, t->dirs) {
			struct tracked_dir *d = *it;

			if (d->rescan_at &&
			    (d->rescan_at <= now->steady ||
			     (d->skipped_changed && now->hurried))) {
				d->rescan_at = 0;
				d->skipped_changed = false;
				if (d->present)
					unsettle(t, d, now, CAUSE_GAP);
			}
			t->skipped_changed |= d->skipped_changed;
			if (d->rescan_at)
				t->rescan_at = MIN(t->rescan_at, d->rescan_at);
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
	struct tracked_dir *d = table_get(&t->by_path, span_of(path));

	if (!d)
		return;
	unsettle(t, d, now, CAUSE_GAP);
	d->began = now->steady - t->recorder->settings->max_delay;
}

int64_t tracker_due(const struct tracker *t, bool hurried)
{
	int64_t due = t->mirror.changed ? 0 : t->rescan_at;

	for (size_t i = 0; i < t->dirs.n && t->unsettled; i++)
		if (t->dirs.v[i]->turn)
			due = MIN(due, due_at(t, t->dirs.v[i], hurried));
	return due;
}

bool tracker_passed(const struct tracker *t, uint64_t turn)
{
	for (size_t i = 0; i < t->dirs.n && t->unsettled; i++)
		if (t->dirs.v[i]->turn && t->dirs.v[i]->turn <= turn)
			return false;
	return true;
}

int64_t tracker_vanished_at(const struct tracker *t, const char *path)
{
	const struct tracked_dir *d = table_get_nearest(&t->by_path, path);

	return d && !d->present ? d->vanished_at : 0;
}

bool tracker_record_now(struct tracker *t, const struct turn_clock *now,
			const char *path)
{
	struct tracked_dir *d = table_get_nearest(&t->by_path, path);

	if (!d)
		return false;
	/* One scan serves all the writes of a batch, which came before it. */
	if (d->asked == now->turn && !d->turn)
		return true;
	d->asked = now->turn;
	d->reported = true;
	if (d->present)
		scan_dir(t, d, now, true);
	return true;
}

static void add_uncovered(struct coverage_notes *out,
			  const struct tracked_dir *d, const char *below,
			  const char *reason)
{
	char *path = path_join(d->logical_path, below);

	coverage_add(out, COVERAGE_UNCOVERED, path, reason);
	free(path);
}

/* Is the skill still on the disk but not found, with no obstacle to blame? */
static bool is_out_of_reach(const struct tracker *t,
			    const struct tracked_dir *d)
{
	if (d->present || d->turn || d->in_operation || d->kind != KIND_SKILL ||
	    !table_get(&t->recorder->roots.known, span_of(d->root)))
		return false;
	EACH (n, t->obstacles)
		if (!str_eq(n->cause, COVERAGE_IGNORED) &&
		    path_below(d->logical_path, n->path))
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
	EACH (it, t->dirs) {
		const struct tracked_dir *d = *it;

		if (is_out_of_reach(t, d))
			coverage_add(out, "not-walked", d->logical_path,
				     "the skill is still there, but the search "
				     "no longer reaches it");
		if (!d->present)
			continue;
		EACH (u, d->extras.uncovered)
			add_uncovered(out, d, u->path, u->reason);
		if (d->error)
			coverage_add(out, "unreadable", d->logical_path,
				     strerror(d->error));
		else if (d->partial)
			coverage_add(
				out, "partial", d->logical_path,
				"over 10,000 files or 32 levels, or a part "
				"cannot be read");
		if (d->hard_linked && t->mirror.owner)
			coverage_add(out, "polling", d->root,
				     "changes may not be reported here: files "
				     "have hard links");
		else if (d->silent)
			coverage_add(out, "polling", d->root,
				     "changes may not be reported here: one "
				     "came without an event");
	}
	/* Last, so that a large cache does not crowd a link out of the list. */
	EACH (it, t->dirs) {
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
