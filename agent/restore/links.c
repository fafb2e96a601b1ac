#include "agent/restore/links.h"

#include <errno.h>
#include <fcntl.h>

#include "agent/change/folder.h"
#include "agent/change/foresee.h"
#include "agent/revoke/resolve.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"

/* The entry of the last removal before `v`, or 0. It looks back to `seq`. */
static int64_t last_removal(struct store *s, const struct version *v,
			    int64_t seq)
{
	struct version at, before;

	version_previous(s, v, &at);
	while (at.seq > seq && at.change != CHANGE_REMOVED) {
		version_previous(s, &at, &before);
		version_release(&at);
		at = before;
	}
	seq = at.change == CHANGE_REMOVED ? at.seq : 0;
	version_release(&at);
	return seq;
}

bool links_wanted(const struct plan *p, const struct version *v,
		  struct skill_links *out)
{
	struct version next = { 0 };
	struct link_history h;

	*out = (struct skill_links){ 0 };
	link_history_get(p->store, v->skill, &h);
	if (!h.n)
		return false;
	if (p->as_of)
		links_at_time(&h, p->as_of, out);
	else if (version_next(p->store, v, &next))
		links_of_version(&h, v, &next, out);
	else
		links_lost_last(&h, last_removal(p->store, v, h.v->seq), out);
	version_release(&next);
	link_history_release(&h);
	return true;
}

/* A wanted link, and what is to become of it. */
struct wanted_link {
	char *path; /* the folders above it may have become links since */
	const char *text;
	enum { PRESENT, MISSING, TAKEN, DROPPED } state;
	int error; /* for TAKEN, the errno if the place cannot be written */
};

struct link_planner {
	struct plan *plan;
	struct part *part;
	size_t first_step; /* of the links */
	VEC(struct wanted_link) links;
};

/* Replaces the part's link steps with one for each missing link. */
static void set_steps(struct link_planner *lp)
{
	struct part *part = lp->part;

	while (part->steps.n > lp->first_step)
		step_release(&part->steps.v[--part->steps.n]);
	EACH (c, lp->links)
		if (c->state == MISSING)
			plan_link(part, c->path, NULL, c->text);
}

static void add_link(struct link_planner *lp, const struct skill_link *link)
{
	const struct operation *op = &lp->plan->op;
	struct wanted_link c = { .text = link->text, .state = TAKEN };
	char *up = xstrdup(link->path), *dir;
	struct stat st;

	path_up(up);
	dir = foresee_real_path(op, up);
	c.path = path_join(dir, path_base(link->path));
	if (foresee_file(op, c.path) || path_below(lp->part->path, c.path) ||
	    (lstat(c.path, &st) == 0 && !str_eq(c.path, lp->part->former_path)))
		c.state = PRESENT;
	else if (folder_writable(c.path) < 0 ||
		 (lstat(c.path, &st) < 0 && errno != ENOENT))
		c.error = errno;
	else
		c.state = MISSING;
	PUSH(lp->links, c);
	if (c.state == MISSING)
		plan_link(lp->part, c.path, NULL, c.text);
	free(dir);
	free(up);
}

/* Will the path lead to the skill, or to a folder with another of its links? */
static bool leads_on(const struct link_planner *lp, const struct wanted_link *c)
{
	char *target = foresee_real_path(&lp->plan->op, c->path);
	char *file = version_main_path(&(struct version){
		.kind = lp->part->kind, .path = lp->part->path });
	bool leads = path_below(file, target);

	for (size_t i = 0; i < lp->links.n && !leads; i++) {
		const struct wanted_link *other = &lp->links.v[i];

		/* A real folder in a link's place holds no link of its own. */
		leads = other != c && other->state <= MISSING &&
			!str_eq(other->path, target) &&
			path_below(other->path, target);
	}
	free(file);
	free(target);
	return leads;
}

/*
 * A link to a folder of skills brings them all into service. Returns the path
 * of one that is refused, for the caller to free; or NULL.
 */
static char *refused_behind(const struct link_planner *lp,
			    const struct wanted_link *c)
{
	struct store *s = lp->plan->store;
	char *target = foresee_real_path(&lp->plan->op, c->path), *found = NULL;
	struct revocations list = { 0 };
	struct versions all = { 0 };

	if (!path_below(target, lp->part->path) ||
	    str_eq(target, lp->part->path))
		revocations_get(s, &list);
	if (list.n)
		versions_latest(s, &all);
	EACH (latest, all) {
		char *file = version_main_path(latest);
		bool behind =
			path_below(file, target) && folder_entry_mode(file, "");
		struct resolution r;
		struct version v;

		free(file);
		if (found || latest->skill == lp->part->skill || !behind)
			continue;
		version_live_at(s, latest->skill, NEVER, &v);
		if (resolve_version(s, &list, &v, &r) < 0 ||
		    r.state == RESOLVE_REFUSED)
			found = xstrdup(latest->path);
		version_release(&v);
	}
	versions_release(&all);
	revocations_release(&list);
	free(target);
	return found;
}

static void drop_refused(struct link_planner *lp)
{
	EACH (c, lp->links) {
		char *refused =
			c->state == MISSING ? refused_behind(lp, c) : NULL;

		if (!refused)
			continue;
		c->state = DROPPED;
		plan_note(lp->part,
			  "the link '%s' is not put back, as it would also "
			  "lead to '%s', which is revoked",
			  c->path, refused);
		free(refused);
	}
}

/* Gives up the links that lead elsewhere. Returns whether there were any. */
static bool drop_astray(struct link_planner *lp)
{
	bool dropped = false;

	set_steps(lp);
	EACH (c, lp->links) {
		char *text;

		if (c->state > MISSING || leads_on(lp, c))
			continue;
		text = file_link(AT_FDCWD, c->path);
		if (c->state == MISSING)
			plan_note(lp->part,
				  "the link '%s' is not put back, as '%s' no "
				  "longer leads to the skill",
				  c->path, c->text);
		c->state = c->state == MISSING || str_eq(text, c->text)
				   ? DROPPED
				   : TAKEN;
		dropped = true;
		free(text);
	}
	return dropped;
}

bool links_plan(struct plan *p, const struct skill_links *wanted,
		struct skill_links *wrappers)
{
	struct part *part = &p->op.parts.v[p->op.parts.n - 1];
	struct link_planner lp = { p, part, .first_step = part->steps.n };
	bool leads = false;

	EACH (link, *wanted)
		add_link(&lp, link);
	drop_refused(&lp);
	while (drop_astray(&lp))
		continue;
	EACH (c, lp.links) {
		leads |= c->state <= MISSING;
		if (c->error) {
			plan_note(part, "the link '%s' cannot be put back: %s",
				  c->path, strerror(c->error));
		} else if (c->state == TAKEN) {
			plan_note_link_taken(part, c->path, c->text);
		} else if (c->state == MISSING &&
			   str_eq(path_base(c->path), SKILL_FILE)) {
			skill_links_put(wrappers, c->path, c->text);
			c->state = DROPPED;
		}
	}
	set_steps(&lp);
	EACH (c, lp.links)
		free(c->path);
	free(lp.links.v);
	return leads;
}

bool links_led_from(const struct skill_links *links, const char *dir,
		    const struct version *v)
{
	struct operation then = { 0 };
	char *real;
	bool led;

	PUSH(then.parts, (struct part){ 0 });
	EACH (link, *links)
		plan_link(then.parts.v, link->path, NULL, link->text);
	real = foresee_real_path(&then, dir);
	led = path_below(v->path, real);
	EACH (link, *links)
		led |= path_below(link->path, real) != NULL;
	operation_release(&then);
	free(real);
	return led;
}
