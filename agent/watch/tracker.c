#include "agent/watch/tracker.h"

#include <errno.h>
#include <sys/stat.h>

#include "agent/record/crash.h"
#include "agent/record/skills.h"
#include "agent/watch/tracked_dir.h"
#include "scanner/base/clock.h"
#include "scanner/base/path.h"
#include "scanner/tree/walk.h"

/* How long a change to what is passed over waits for a look. */
#define REVISIT_DELAY (5 * SECOND)

/* The context of one walk. */
struct tracker_walk {
	struct tracker *s;
	const struct turn_clock *now;
	enum cause cause;
};

static struct tracked_dir *tracked_dir_new(struct tracker *s, const char *path)
{
	struct tracked_dir *tracked_dir = xcalloc(1, sizeof(*tracked_dir));

	tracked_dir->path = xstrdup(path);
	tracked_dir->looked = store_get(s->recorder->store, META_LOOKED);
	table_put(&s->by_path, span_of(path), tracked_dir);
	PUSH(s->dirs, tracked_dir);
	return tracked_dir;
}

static void tracked_dir_free(void *value)
{
	struct tracked_dir *tracked_dir = value;

	free(tracked_dir->path);
	free(tracked_dir->route);
	free(tracked_dir->root);
	snapshot_extras_release(&tracked_dir->extras);
	free(tracked_dir);
}

static void add_recorded(void *context, void *value)
{
	const struct version *v = &((const struct skill *)value)->latest;
	struct tracked_dir *tracked_dir = tracked_dir_new(context, v->path);

	tracked_dir->route = xstrdup(v->route);
	tracked_dir->root = xstrdup(v->root);
	tracked_dir->present = true;
}

static int by_path(const void *a, const void *b)
{
	return strcmp((*(struct tracked_dir *const *)a)->path,
		      (*(struct tracked_dir *const *)b)->path);
}

void tracker_init(struct tracker *s, struct recorder *r,
		  const struct mirror_owner *owner)
{
	*s = (struct tracker){ .recorder = r,
			       .process_writes.harnesses = &r->profiles,
			       .revisit = NEVER };
	mirror_init(&s->mirror, &r->ignore, owner);
	s->mirror.epoch = 1;
	table_each(&r->skills, add_recorded, s);
	SORT(s->dirs, by_path);
}

void tracker_release(struct tracker *s)
{
	mirror_release(&s->mirror);
	process_writes_forget(&s->process_writes);
	table_release(&s->by_path, tracked_dir_free);
	notices_release(&s->obstacles);
	notices_release(&s->notices);
	free(s->dirs.v);
	*s = (struct tracker){ 0 };
}

static void unsettle(const struct tracker_walk *p,
		     struct tracked_dir *tracked_dir)
{
	bool reported = p->cause == CAUSE_EVENTS;

	if (!tracked_dir->turn) {
		p->s->noticed = false;
		p->s->unsettled++;
		tracked_dir->turn = p->now->turn;
		tracked_dir->began = tracked_dir->quiet = p->now->steady;
		tracked_dir->since =
			reported ? p->now->wall -
					   p->s->recorder->settings->settle
				 : tracked_dir->looked;
		tracked_dir->reported = tracked_dir->empty = false;
		tracked_dir->unexpected = p->cause == CAUSE_CHECK;
	}
	if (reported) {
		tracked_dir->reported = true;
		tracked_dir->quiet =
			p->now->steady + p->s->recorder->settings->settle;
	}
}

static void revisit_by(struct tracker *s, struct tracked_dir *tracked_dir,
		       int64_t time)
{
	if (!tracked_dir->revisit || time < tracked_dir->revisit)
		tracked_dir->revisit = time;
	s->revisit = MIN(s->revisit, time);
}

static void on_found(void *context, const struct found *walked)
{
	struct found whole = *walked, *found = &whole;
	const struct tracker_walk *p = context;
	struct tracker *s = p->s;
	char *path = node_path(found->dir);
	struct tracked_dir *tracked_dir = table_get(&s->by_path, span_of(path));

	if (!tracked_dir) {
		tracked_dir = tracked_dir_new(s, path);
		tracked_dir->first_sight = table_get(
			&s->recorder->roots.unwalked, span_of(found->root));
	}
	EACH (followed, tracked_dir->extras.followed)
		found_add(found, &s->mirror, *followed);
	if (found->stirred) {
		tracked_dir->stirred = s->stirred = true;
		revisit_by(s, tracked_dir, p->now->steady + REVISIT_DELAY);
	}
	if (found->state != tracked_dir->state || !tracked_dir->present ||
	    !str_eq(tracked_dir->route, found->route)) {
		str_set(&tracked_dir->route, found->route);
		str_set(&tracked_dir->root, found->root);
		/* A mirror that was just read afresh knows of no open files. */
		if (p->cause == CAUSE_EVENTS)
			tracked_dir->writing =
				found->writing > tracked_dir->saved;
		tracked_dir->empty = false;
		unsettle(p, tracked_dir);
	}
	if (!tracked_dir->present)
		skills_set_vanished(s->recorder, path, false);
	tracked_dir->present = true;
	tracked_dir->held = false;
	tracked_dir->polled = found->polled;
	tracked_dir->tick = found->tick;
	tracked_dir->state = found->state;
	tracked_dir->walk = s->walks;
	free(path);
}

static void on_blocked(void *context, const char *route, enum obstacle why,
		       int error)
{
	const struct tracker_walk *p = context;

	tracker_note_obstacle(p->s, route, why, error);
}

/* The nearest thing at or above a path that is still there. */
static struct stat nearest(const char *path)
{
	char *at = xstrdup(path);
	struct stat st = { 0 };

	while (lstat(at, &st) < 0 && path_up(at))
		continue;
	free(at);
	return st;
}

/* A link keeps its time when what it leads to goes. */
static int64_t time_left(const struct tracked_dir *tracked_dir)
{
	char *route = path_real_dir(tracked_dir->route);
	struct stat st = nearest(route);
	int64_t time = clock_ms(st.st_ctim);

	if (S_ISLNK(st.st_mode)) {
		char *target = path_aim(route);

		time = MAX(time, clock_ms(nearest(target).st_ctim));
		free(target);
	}
	free(route);
	return time;
}

static void on_missing(const struct tracker_walk *p,
		       struct tracked_dir *tracked_dir)
{
	if (tracked_dir->present) {
		tracked_dir->left = time_left(tracked_dir);
		skills_set_vanished(p->s->recorder, tracked_dir->path, true);
	}
	tracked_dir->present = tracked_dir->writing = false;
	unsettle(p, tracked_dir);
}

void tracker_walk(struct tracker *s, const struct turn_clock *now,
		  enum cause cause)
{
	struct roots *roots = &s->recorder->roots;
	struct tracker_walk p = { s, now, cause };
	struct walk w = { &s->mirror, (int)s->recorder->settings->depth,
			  on_found, on_blocked, &p };

	s->walks++;
	s->noticed = false;
	notices_release(&s->obstacles);
	walk_roots(&w, &roots->paths);
	EACH (tracked_dir, s->dirs)
		if ((*tracked_dir)->walk != s->walks &&
		    ((*tracked_dir)->present || cause != CAUSE_EVENTS))
			on_missing(&p, *tracked_dir);
	roots_walked(roots);
	s->mirror.changed = false;
}

void tracker_distrust(struct tracker *s)
{
	/* Those whom we did hear of may not have been the last to write. */
	process_writes_forget(&s->process_writes);
	EACH (tracked_dir, s->dirs)
		skills_distrust(s->recorder, (*tracked_dir)->path);
}

void tracker_poll(struct tracker *s, const struct turn_clock *now)
{
	EACH (tracked_dir, s->dirs)
		if ((*tracked_dir)->hard_linked || (*tracked_dir)->silent)
			unsettle(&(struct tracker_walk){ s, now, CAUSE_GAP },
				 *tracked_dir);
}

/*
 * A skill that is missing or empty is most often on its way back, so it gets
 * the longest delay unless someone is waiting. One with a file open always
 * does.
 */
static int64_t tracked_dir_due(const struct tracker *s,
			       const struct tracked_dir *tracked_dir,
			       bool hurried)
{
	int64_t deadline =
		tracked_dir->began + s->recorder->settings->max_delay;

	if (tracked_dir->writing ||
	    (!hurried && (!tracked_dir->present || tracked_dir->empty)))
		return deadline;
	return MIN(tracked_dir->quiet, deadline);
}

static void settle(struct tracker *s, struct tracked_dir *tracked_dir,
		   const struct turn_clock *now)
{
	s->noticed = false;
	s->unsettled -= tracked_dir->turn != 0;
	tracked_dir->turn = 0;
	tracked_dir->saved = tracked_dir->tick;
	tracked_dir->heard = s->process_writes.serial;
	tracked_dir->looked = now->wall;
	tracked_dir->writing = tracked_dir->deferred = false;
}

static bool same_strings(const struct strings *a, const struct strings *b)
{
	size_t n = 0;

	while (n < a->n && n < b->n && str_eq(a->v[n], b->v[n]))
		n++;
	return n == a->n && n == b->n;
}

/* Takes over the result's extras. */
static void note_extras(struct tracker *s, struct tracked_dir *tracked_dir,
			const struct turn_clock *now,
			struct look_result *result)
{
	const struct snapshot_extras *extras = &result->extras;
	bool installing = extras->dependencies && result->look == LOOK_RECORDED;

	/* The next walk watches these, and then there is one more look. */
	if (s->mirror.owner &&
	    !same_strings(&tracked_dir->extras.followed, &extras->followed))
		s->mirror.changed = true;
	if (result->put_off || installing)
		revisit_by(s, tracked_dir, now->steady + REVISIT_DELAY);
	if (extras->expires)
		revisit_by(s, tracked_dir,
			   now->steady +
				   MAX(extras->expires - now->wall, SECOND));
	snapshot_extras_release(&tracked_dir->extras);
	tracked_dir->extras = *extras;
}

static void note_result(struct tracker *s, struct tracked_dir *tracked_dir,
			struct look_result result)
{
	/* No event is expected of what is passed over. */
	tracked_dir->unexpected &= !tracked_dir->stirred &&
				   !tracked_dir->extras.expires &&
				   !result.extras.dependencies &&
				   same_strings(&tracked_dir->extras.followed,
						&result.extras.followed);
	s->polled -= tracked_dir->hard_linked || tracked_dir->silent;
	tracked_dir->silent |=
		result.look == LOOK_RECORDED && tracked_dir->unexpected &&
		!tracked_dir->reported && !tracked_dir->polled &&
		!tracked_dir->hard_linked && !tracked_dir->first_sight;
	tracked_dir->hard_linked = result.hard_linked;
	s->polled += tracked_dir->hard_linked || tracked_dir->silent;
	tracked_dir->partial = result.partial;
	tracked_dir->error = result.error == ENOENT ? 0 : result.error;
	tracked_dir->first_sight &= result.look == LOOK_FAILED;
	s->recorded += result.look == LOOK_RECORDED;
}

static void look(struct tracker *s, struct tracked_dir *tracked_dir,
		 const struct turn_clock *now, bool forced)
{
	/* Any write before this has had its event read. */
	int64_t margin = s->recorder->settings->settle / 2;
	struct sighting at = { .path = tracked_dir->path,
			       .route = tracked_dir->route,
			       .root = tracked_dir->root,
			       .process_writes = &s->process_writes,
			       .heard = tracked_dir->heard,
			       .first_sight = tracked_dir->first_sight,
			       .since = tracked_dir->turn ? tracked_dir->since
							  : tracked_dir->looked,
			       .quiet_from =
				       forced ? NEVER : now->wall - margin,
			       .folders_too = !tracked_dir->reported,
			       .wait_for_text = !forced && !now->hurried };
	struct look_result result = { .look = LOOK_FAILED };

	if (crash_begin(s->recorder->store, WORK_SKILL, tracked_dir->path)) {
		result = skills_look(s->recorder, &at);
		crash_end();
	}
	tracked_dir->empty = result.look == LOOK_EMPTY;
	if (result.look == LOOK_BUSY)
		tracked_dir->quiet = now->steady + margin;
	if (result.look == LOOK_BUSY || result.look == LOOK_EMPTY) {
		snapshot_extras_release(&result.extras);
		return;
	}
	note_result(s, tracked_dir, result);
	note_extras(s, tracked_dir, now, &result);
	settle(s, tracked_dir, now);
}

/* Returns false if the skill is only out of our reach, or is being changed. */
static bool drop(struct tracker *s, struct tracked_dir *tracked_dir,
		 const struct turn_clock *now)
{
	bool tracked =
		table_get(&s->recorder->skills, span_of(tracked_dir->path));
	struct sighting at = { .path = tracked_dir->path,
			       .process_writes = &s->process_writes,
			       .heard = tracked_dir->heard,
			       .since = tracked_dir->since };

	settle(s, tracked_dir, now);
	if (tracked && route_leads_to(tracked_dir->route, tracked_dir->path))
		return false;
	tracked_dir->held = !skills_remove(s->recorder, &at, tracked_dir->left);
	if (tracked_dir->held)
		return false;
	s->recorded += tracked;
	s->polled -= tracked_dir->hard_linked || tracked_dir->silent;
	table_remove(&s->by_path, span_of(tracked_dir->path));
	tracked_dir_free(tracked_dir);
	return true;
}

/*
 * A pack has more skills than one turn has time for. Those that are deferred
 * then come after any that has settled since. Returns whether some are left.
 */
static bool look_at_due(struct tracker *s, const struct turn_clock *now)
{
	int64_t max_delay = s->recorder->settings->max_delay;
	bool left = false;

	for (int deferred = 0; deferred < 2; deferred++) {
		bool first = true;

		EACH (it, s->dirs) {
			struct tracked_dir *tracked_dir = *it;

			if (!tracked_dir->turn || !tracked_dir->present ||
			    tracked_dir->deferred != deferred ||
			    tracked_dir_due(s, tracked_dir, now->hurried) >
				    now->steady)
				continue;
			if (first || clock_steady() < now->until)
				look(s, tracked_dir, now,
				     now->steady >=
					     tracked_dir->began + max_delay);
			else
				left = tracked_dir->deferred = true;
			first = false;
		}
	}
	return left;
}

static void settle_due(struct tracker *s, const struct turn_clock *now)
{
	bool arriving = false;
	size_t n = 0;

	if (look_at_due(s, now))
		return;
	EACH (it, s->dirs)
		arriving |=
			(*it)->turn && (*it)->present &&
			!table_get(&s->recorder->skills, span_of((*it)->path));
	/* What is missing may be what is arriving somewhere else. */
	EACH (it, s->dirs) {
		struct tracked_dir *tracked_dir = *it;
		bool due = tracked_dir->turn && !tracked_dir->present &&
			   tracked_dir_due(s, tracked_dir,
					   now->hurried && !arriving) <=
				   now->steady;

		if (tracked_dir->turn && !tracked_dir->present && !due &&
		    arriving)
			tracked_dir->quiet =
				now->steady + s->recorder->settings->settle / 2;
		if (!due || !drop(s, tracked_dir, now))
			s->dirs.v[n++] = tracked_dir;
	}
	s->dirs.n = n;
}

/* Someone who is waiting may have just made a log executable, say. */
static void revisit_due(struct tracker *s, const struct turn_clock *now)
{
	s->mirror.epoch++;
	s->revisit = NEVER;
	s->stirred = false;
	EACH (it, s->dirs) {
		struct tracked_dir *tracked_dir = *it;

		if (tracked_dir->revisit &&
		    (tracked_dir->revisit <= now->steady ||
		     (tracked_dir->stirred && now->hurried))) {
			tracked_dir->revisit = tracked_dir->stirred = 0;
			if (tracked_dir->present)
				unsettle(&(struct tracker_walk){ s, now,
								 CAUSE_GAP },
					 tracked_dir);
		}
		s->stirred |= tracked_dir->stirred;
		if (tracked_dir->revisit)
			s->revisit = MIN(s->revisit, tracked_dir->revisit);
	}
}

void tracker_settle(struct tracker *s, const struct turn_clock *now)
{
	if (s->revisit <= now->steady || (s->stirred && now->hurried))
		revisit_due(s, now);
	if (s->unsettled)
		settle_due(s, now);
	if (s->unsettled)
		process_writes_expire(&s->process_writes,
				      now->steady - MINUTE -
					      s->recorder->settings->max_delay);
	else
		process_writes_forget(&s->process_writes);
}

void tracker_hasten(struct tracker *s, const struct turn_clock *now,
		    const char *path)
{
	struct tracked_dir *tracked_dir = table_get(&s->by_path, span_of(path));

	if (!tracked_dir)
		return;
	unsettle(&(struct tracker_walk){ s, now, CAUSE_GAP }, tracked_dir);
	tracked_dir->began = now->steady - s->recorder->settings->max_delay;
}

int64_t tracker_due(const struct tracker *s, bool hurried)
{
	int64_t due = s->mirror.changed ? 0 : s->revisit;

	for (size_t i = 0; i < s->dirs.n && s->unsettled; i++)
		if (s->dirs.v[i]->turn)
			due = MIN(due,
				  tracked_dir_due(s, s->dirs.v[i], hurried));
	return due;
}

bool tracker_passed(const struct tracker *s, uint64_t turn)
{
	for (size_t i = 0; i < s->dirs.n && s->unsettled; i++)
		if (s->dirs.v[i]->turn && s->dirs.v[i]->turn <= turn)
			return false;
	return true;
}

static struct tracked_dir *tracked_dir_holding(const struct tracker *s,
					       const char *path)
{
	char *dir = xstrdup(path);
	struct tracked_dir *tracked_dir;

	while (!(tracked_dir = table_get(&s->by_path, span_of(dir))) &&
	       path_up(dir))
		continue;
	free(dir);
	return tracked_dir;
}

bool tracker_holds(const struct tracker *s, const char *path)
{
	return tracked_dir_holding(s, path);
}

int64_t tracker_left(const struct tracker *s, const char *path)
{
	const struct tracked_dir *tracked_dir = tracked_dir_holding(s, path);

	return tracked_dir && !tracked_dir->present ? tracked_dir->left : 0;
}

bool tracker_now(struct tracker *s, const struct turn_clock *now,
		 const char *path)
{
	struct tracked_dir *tracked_dir = tracked_dir_holding(s, path);

	if (!tracked_dir)
		return false;
	/* One look serves all the writes of a batch: they came before it. */
	if (tracked_dir->asked == now->turn && !tracked_dir->turn)
		return true;
	tracked_dir->asked = now->turn;
	tracked_dir->reported = true;
	if (tracked_dir->present)
		look(s, tracked_dir, now, true);
	return true;
}
