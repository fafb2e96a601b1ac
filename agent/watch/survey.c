#include "agent/watch/survey.h"

#include <errno.h>
#include <sys/stat.h>

#include "agent/record/crash.h"
#include "agent/record/skills.h"
#include "agent/watch/spot.h"
#include "scanner/base/clock.h"
#include "scanner/base/path.h"
#include "scanner/tree/walk.h"

/* How long a change to what is passed over waits for a look. */
#define REVISIT_DELAY (5 * SECOND)

/* The context of one walk. */
struct pass {
	struct survey *s;
	const struct moment *now;
	enum cause cause;
};

static struct spot *spot_new(struct survey *s, const char *path)
{
	struct spot *spot = xcalloc(1, sizeof(*spot));

	spot->path = xstrdup(path);
	spot->looked = store_get(s->recorder->store, META_LOOKED);
	table_put(&s->by_path, span_of(path), spot);
	PUSH(s->spots, spot);
	return spot;
}

static void spot_free(void *value)
{
	struct spot *spot = value;

	free(spot->path);
	free(spot->route);
	free(spot->root);
	snapshot_extras_release(&spot->extras);
	free(spot);
}

static void add_recorded(void *context, void *value)
{
	const struct version *v = &((const struct skill *)value)->latest;
	struct spot *spot = spot_new(context, v->path);

	spot->route = xstrdup(v->route);
	spot->root = xstrdup(v->root);
	spot->present = true;
}

static int by_path(const void *a, const void *b)
{
	return strcmp((*(struct spot *const *)a)->path,
		      (*(struct spot *const *)b)->path);
}

void survey_init(struct survey *s, struct recorder *r,
		 const struct mirror_owner *owner)
{
	*s = (struct survey){ .recorder = r,
			      .witness.harnesses = &r->profiles,
			      .revisit = NEVER };
	mirror_init(&s->mirror, &r->ignore, owner);
	s->mirror.epoch = 1;
	table_each(&r->skills, add_recorded, s);
	SORT(s->spots, by_path);
}

void survey_release(struct survey *s)
{
	mirror_release(&s->mirror);
	witness_forget(&s->witness);
	table_release(&s->by_path, spot_free);
	notices_release(&s->obstacles);
	notices_release(&s->notices);
	free(s->spots.v);
	*s = (struct survey){ 0 };
}

static void unsettle(const struct pass *p, struct spot *spot)
{
	bool reported = p->cause == CAUSE_EVENTS;

	if (!spot->turn) {
		p->s->noticed = false;
		p->s->unsettled++;
		spot->turn = p->now->turn;
		spot->began = spot->quiet = p->now->steady;
		spot->since = reported
				      ? p->now->wall -
						p->s->recorder->settings->settle
				      : spot->looked;
		spot->reported = spot->empty = false;
		spot->unexpected = p->cause == CAUSE_CHECK;
	}
	if (reported) {
		spot->reported = true;
		spot->quiet = p->now->steady + p->s->recorder->settings->settle;
	}
}

static void revisit_by(struct survey *s, struct spot *spot, int64_t time)
{
	if (!spot->revisit || time < spot->revisit)
		spot->revisit = time;
	s->revisit = MIN(s->revisit, time);
}

static void on_found(void *context, const struct found *walked)
{
	struct found whole = *walked, *found = &whole;
	const struct pass *p = context;
	struct survey *s = p->s;
	char *path = node_path(found->dir);
	struct spot *spot = table_get(&s->by_path, span_of(path));

	if (!spot) {
		spot = spot_new(s, path);
		spot->first_sight = table_get(&s->recorder->roots.unwalked,
					      span_of(found->root));
	}
	EACH (followed, spot->extras.followed)
		found_add(found, &s->mirror, *followed);
	if (found->stirred) {
		spot->stirred = s->stirred = true;
		revisit_by(s, spot, p->now->steady + REVISIT_DELAY);
	}
	if (found->state != spot->state || !spot->present ||
	    !str_eq(spot->route, found->route)) {
		str_set(&spot->route, found->route);
		str_set(&spot->root, found->root);
		/* A mirror that was just read afresh knows of no open files. */
		if (p->cause == CAUSE_EVENTS)
			spot->writing = found->writing > spot->saved;
		spot->empty = false;
		unsettle(p, spot);
	}
	if (!spot->present)
		skills_set_vanished(s->recorder, path, false);
	spot->present = true;
	spot->held = false;
	spot->polled = found->polled;
	spot->tick = found->tick;
	spot->state = found->state;
	spot->walk = s->walks;
	free(path);
}

static void on_blocked(void *context, const char *route, enum obstacle why,
		       int error)
{
	const struct pass *p = context;

	survey_note_obstacle(p->s, route, why, error);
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
static int64_t time_left(const struct spot *spot)
{
	char *route = path_real_dir(spot->route);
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

static void on_missing(const struct pass *p, struct spot *spot)
{
	if (spot->present) {
		spot->left = time_left(spot);
		skills_set_vanished(p->s->recorder, spot->path, true);
	}
	spot->present = spot->writing = false;
	unsettle(p, spot);
}

void survey_walk(struct survey *s, const struct moment *now, enum cause cause)
{
	struct roots *roots = &s->recorder->roots;
	struct pass p = { s, now, cause };
	struct walk w = { &s->mirror, (int)s->recorder->settings->depth,
			  on_found, on_blocked, &p };

	s->walks++;
	s->noticed = false;
	notices_release(&s->obstacles);
	walk_roots(&w, &roots->paths);
	EACH (spot, s->spots)
		if ((*spot)->walk != s->walks &&
		    ((*spot)->present || cause != CAUSE_EVENTS))
			on_missing(&p, *spot);
	roots_walked(roots);
	s->mirror.changed = false;
}

void survey_distrust(struct survey *s)
{
	/* Those whom we did hear of may not have been the last to write. */
	witness_forget(&s->witness);
	EACH (spot, s->spots)
		skills_distrust(s->recorder, (*spot)->path);
}

void survey_poll(struct survey *s, const struct moment *now)
{
	EACH (spot, s->spots)
		if ((*spot)->hard_linked || (*spot)->silent)
			unsettle(&(struct pass){ s, now, CAUSE_GAP }, *spot);
}

/*
 * A skill that is missing or empty is most often on its way back, so it gets
 * the longest delay unless someone is waiting. One with a file open always
 * does.
 */
static int64_t spot_due(const struct survey *s, const struct spot *spot,
			bool hurried)
{
	int64_t deadline = spot->began + s->recorder->settings->max_delay;

	if (spot->writing || (!hurried && (!spot->present || spot->empty)))
		return deadline;
	return MIN(spot->quiet, deadline);
}

static void settle(struct survey *s, struct spot *spot,
		   const struct moment *now)
{
	s->noticed = false;
	s->unsettled -= spot->turn != 0;
	spot->turn = 0;
	spot->saved = spot->tick;
	spot->heard = s->witness.serial;
	spot->looked = now->wall;
	spot->writing = spot->deferred = false;
}

static bool same_strings(const struct strings *a, const struct strings *b)
{
	size_t n = 0;

	while (n < a->n && n < b->n && str_eq(a->v[n], b->v[n]))
		n++;
	return n == a->n && n == b->n;
}

/* Takes over the result's extras. */
static void note_extras(struct survey *s, struct spot *spot,
			const struct moment *now, struct look_result *result)
{
	const struct snapshot_extras *extras = &result->extras;
	bool installing = extras->dependencies && result->look == LOOK_RECORDED;

	/* The next walk watches these, and then there is one more look. */
	if (s->mirror.owner &&
	    !same_strings(&spot->extras.followed, &extras->followed))
		s->mirror.changed = true;
	if (result->put_off || installing)
		revisit_by(s, spot, now->steady + REVISIT_DELAY);
	if (extras->expires)
		revisit_by(s, spot,
			   now->steady +
				   MAX(extras->expires - now->wall, SECOND));
	snapshot_extras_release(&spot->extras);
	spot->extras = *extras;
}

static void note_result(struct survey *s, struct spot *spot,
			struct look_result result)
{
	/* No event is expected of what is passed over. */
	spot->unexpected &=
		!spot->stirred && !spot->extras.expires &&
		!result.extras.dependencies &&
		same_strings(&spot->extras.followed, &result.extras.followed);
	s->polled -= spot->hard_linked || spot->silent;
	spot->silent |= result.look == LOOK_RECORDED && spot->unexpected &&
			!spot->reported && !spot->polled &&
			!spot->hard_linked && !spot->first_sight;
	spot->hard_linked = result.hard_linked;
	s->polled += spot->hard_linked || spot->silent;
	spot->partial = result.partial;
	spot->error = result.error == ENOENT ? 0 : result.error;
	spot->first_sight &= result.look == LOOK_FAILED;
	s->recorded += result.look == LOOK_RECORDED;
}

static void look(struct survey *s, struct spot *spot, const struct moment *now,
		 bool forced)
{
	/* Any write before this has had its event read. */
	int64_t margin = s->recorder->settings->settle / 2;
	struct sighting at = { .path = spot->path,
			       .route = spot->route,
			       .root = spot->root,
			       .witness = &s->witness,
			       .heard = spot->heard,
			       .first_sight = spot->first_sight,
			       .since = spot->turn ? spot->since : spot->looked,
			       .quiet_from =
				       forced ? NEVER : now->wall - margin,
			       .folders_too = !spot->reported,
			       .wait_for_text = !forced && !now->hurried };
	struct look_result result = { .look = LOOK_FAILED };

	if (crash_begin(s->recorder->store, WORK_SKILL, spot->path)) {
		result = skills_look(s->recorder, &at);
		crash_end();
	}
	spot->empty = result.look == LOOK_EMPTY;
	if (result.look == LOOK_BUSY)
		spot->quiet = now->steady + margin;
	if (result.look == LOOK_BUSY || result.look == LOOK_EMPTY) {
		snapshot_extras_release(&result.extras);
		return;
	}
	note_result(s, spot, result);
	note_extras(s, spot, now, &result);
	settle(s, spot, now);
}

/* Returns false if the skill is only out of our reach, or is being changed. */
static bool drop(struct survey *s, struct spot *spot, const struct moment *now)
{
	bool tracked = table_get(&s->recorder->skills, span_of(spot->path));
	struct sighting at = { .path = spot->path,
			       .witness = &s->witness,
			       .heard = spot->heard,
			       .since = spot->since };

	settle(s, spot, now);
	if (tracked && route_leads_to(spot->route, spot->path))
		return false;
	spot->held = !skills_remove(s->recorder, &at, spot->left);
	if (spot->held)
		return false;
	s->recorded += tracked;
	s->polled -= spot->hard_linked || spot->silent;
	table_remove(&s->by_path, span_of(spot->path));
	spot_free(spot);
	return true;
}

/*
 * A pack has more skills than one turn has time for. Those that are deferred
 * then come after any that has settled since. Returns whether some are left.
 */
static bool look_at_due(struct survey *s, const struct moment *now)
{
	int64_t max_delay = s->recorder->settings->max_delay;
	bool left = false;

	for (int deferred = 0; deferred < 2; deferred++) {
		bool first = true;

		EACH (it, s->spots) {
			struct spot *spot = *it;

			if (!spot->turn || !spot->present ||
			    spot->deferred != deferred ||
			    spot_due(s, spot, now->hurried) > now->steady)
				continue;
			if (first || clock_steady() < now->until)
				look(s, spot, now,
				     now->steady >= spot->began + max_delay);
			else
				left = spot->deferred = true;
			first = false;
		}
	}
	return left;
}

static void settle_due(struct survey *s, const struct moment *now)
{
	bool arriving = false;
	size_t n = 0;

	if (look_at_due(s, now))
		return;
	EACH (it, s->spots)
		arriving |=
			(*it)->turn && (*it)->present &&
			!table_get(&s->recorder->skills, span_of((*it)->path));
	/* What is missing may be what is arriving somewhere else. */
	EACH (it, s->spots) {
		struct spot *spot = *it;
		bool due = spot->turn && !spot->present &&
			   spot_due(s, spot, now->hurried && !arriving) <=
				   now->steady;

		if (spot->turn && !spot->present && !due && arriving)
			spot->quiet =
				now->steady + s->recorder->settings->settle / 2;
		if (!due || !drop(s, spot, now))
			s->spots.v[n++] = spot;
	}
	s->spots.n = n;
}

/* Someone who is waiting may have just made a log executable, say. */
static void revisit_due(struct survey *s, const struct moment *now)
{
	s->mirror.epoch++;
	s->revisit = NEVER;
	s->stirred = false;
	EACH (it, s->spots) {
		struct spot *spot = *it;

		if (spot->revisit && (spot->revisit <= now->steady ||
				      (spot->stirred && now->hurried))) {
			spot->revisit = spot->stirred = 0;
			if (spot->present)
				unsettle(&(struct pass){ s, now, CAUSE_GAP },
					 spot);
		}
		s->stirred |= spot->stirred;
		if (spot->revisit)
			s->revisit = MIN(s->revisit, spot->revisit);
	}
}

void survey_settle(struct survey *s, const struct moment *now)
{
	if (s->revisit <= now->steady || (s->stirred && now->hurried))
		revisit_due(s, now);
	if (s->unsettled)
		settle_due(s, now);
	if (s->unsettled)
		witness_expire(&s->witness,
			       now->steady - MINUTE -
				       s->recorder->settings->max_delay);
	else
		witness_forget(&s->witness);
}

void survey_hasten(struct survey *s, const struct moment *now, const char *path)
{
	struct spot *spot = table_get(&s->by_path, span_of(path));

	if (!spot)
		return;
	unsettle(&(struct pass){ s, now, CAUSE_GAP }, spot);
	spot->began = now->steady - s->recorder->settings->max_delay;
}

int64_t survey_due(const struct survey *s, bool hurried)
{
	int64_t due = s->mirror.changed ? 0 : s->revisit;

	for (size_t i = 0; i < s->spots.n && s->unsettled; i++)
		if (s->spots.v[i]->turn)
			due = MIN(due, spot_due(s, s->spots.v[i], hurried));
	return due;
}

bool survey_passed(const struct survey *s, uint64_t turn)
{
	for (size_t i = 0; i < s->spots.n && s->unsettled; i++)
		if (s->spots.v[i]->turn && s->spots.v[i]->turn <= turn)
			return false;
	return true;
}

static struct spot *spot_holding(const struct survey *s, const char *path)
{
	char *dir = xstrdup(path);
	struct spot *spot;

	while (!(spot = table_get(&s->by_path, span_of(dir))) && path_up(dir))
		continue;
	free(dir);
	return spot;
}

bool survey_holds(const struct survey *s, const char *path)
{
	return spot_holding(s, path);
}

int64_t survey_left(const struct survey *s, const char *path)
{
	const struct spot *spot = spot_holding(s, path);

	return spot && !spot->present ? spot->left : 0;
}

bool survey_now(struct survey *s, const struct moment *now, const char *path)
{
	struct spot *spot = spot_holding(s, path);

	if (!spot)
		return false;
	/* One look serves all the writes of a batch: they came before it. */
	if (spot->asked == now->turn && !spot->turn)
		return true;
	spot->asked = now->turn;
	spot->reported = true;
	if (spot->present)
		look(s, spot, now, true);
	return true;
}
