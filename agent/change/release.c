#include "agent/change/release.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "agent/change/apply.h"
#include "agent/change/folder.h"
#include "agent/change/move.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/tree/listing.h"

void releases_init(struct releases *r, struct plan *p)
{
	*r = (struct releases){ .plan = p };
}

void releases_release(struct releases *r)
{
	table_release(&r->arrivals, free);
	table_release(&r->folders, NULL);
}

static void expect_arrival(struct releases *r, const char *from, const char *to)
{
	char *up = xstrdup(to);

	free(table_get(&r->arrivals, span_of(to)));
	table_put(&r->arrivals, span_of(to), xstrdup(from));
	while (path_up(up) && table_add(&r->folders, span_of(up)))
		continue;
	free(up);
}

static void cancel_arrival(struct releases *r, const char *to)
{
	free(table_get(&r->arrivals, span_of(to)));
	table_remove(&r->arrivals, span_of(to));
}

/*
 * What will lie at `path` after the steps so far: sets its mode, or 0 for
 * nothing, and returns the path that it has now.
 */
static char *occupant(const struct releases *r, const char *path, mode_t *mode)
{
	char *up = xstrdup(path), *now = xstrdup(path);
	const char *from;
	struct stat st;

	while (!(from = table_get(&r->arrivals, span_of(up))) && path_up(up))
		continue;
	if (from) {
		free(now);
		now = xformat("%s%s", from, path + strlen(up));
	}
	if (lstat(now, &st) == 0)
		*mode = st.st_mode;
	else
		*mode = table_get(&r->folders, span_of(path)) ? S_IFDIR : 0;
	free(up);
	return now;
}

static bool merge(struct releases *r, struct part *part, const char *from,
		  const char *to, const char *aside);

static bool merge_child(struct releases *r, struct part *part, const char *from,
			const char *to, const char *aside, const char *name)
{
	char *a = path_join(from, name), *b = path_join(to, name);
	char *c = path_join(aside, name);
	bool left = merge(r, part, a, b, c);

	free(a);
	free(b);
	free(c);
	return left;
}

/* SKILL.md goes last, since that puts a skill into service. */
static bool merge_folder(struct releases *r, struct part *part,
			 const char *from, const char *to, const char *aside)
{
	int parent = folder_of(from, false), dir = -1;
	struct listing list = { 0 };
	bool left;

	if (parent < 0 || (dir = folder_enter(parent, path_base(from))) < 0 ||
	    listing_read(&list, dir) < 0)
		plan_fault(part, "cannot read '%s': %s", from, strerror(errno));
	file_close(parent);
	file_close(dir);
	left = !list.n;
	for (int last = 0; last <= 1; last++)
		EACH (child, list)
			if (str_eq(child->name, SKILL_FILE) == last)
				left |= merge_child(r, part, from, to, aside,
						    child->name);
	listing_release(&list);
	return left;
}

/* Returns whether anything is left at `from`, which must then go to `aside`. */
static bool merge(struct releases *r, struct part *part, const char *from,
		  const char *to, const char *aside)
{
	mode_t mode;
	char *rival = occupant(r, to, &mode);
	struct stat st = { 0 };
	bool left = true;

	lstat(from, &st);
	if (!mode) {
		plan_move(part, from, to);
		expect_arrival(r, from, to);
		left = false;
	} else if (S_ISDIR(mode) && S_ISDIR(st.st_mode) &&
		   /* A mix of two repositories would be neither of them. */
		   !str_eq(path_base(to), ".git")) {
		left = merge_folder(r, part, from, to, aside);
	} else if (mode != st.st_mode || !move_is_same(from, rival)) {
		plan_note(part,
			  "'%s' differs from the one that was in quarantine, "
			  "which is kept at '%s'",
			  to, aside);
	}
	free(rival);
	return left;
}

static void add_move(struct releases *r, struct part *part,
		     const struct step *done, const char *shelf)
{
	char *aside = xformat("%s%s", shelf, done->path + strlen(part->path));
	size_t notes = part->notes.n;
	struct stat st;

	if (lstat(done->to, &st) < 0) {
		/* One of several pieces must not keep the others in. */
		if (errno == ENOENT && !str_eq(done->path, part->path))
			plan_note(part, "'%s' is gone from quarantine",
				  done->to);
		else
			plan_fault(part, "cannot move '%s': %s", done->to,
				   strerror(errno));
	} else if (merge(r, part, done->to, done->path, aside)) {
		plan_move(part, done->to, aside);
		if (part->notes.n == notes)
			plan_note(part,
				  "what '%s' has already is kept at '%s', and "
				  "can be deleted",
				  done->path, aside);
	}
	free(aside);
}

static void add_link(struct releases *r, struct part *part,
		     const struct step *done, const struct tree_file *link)
{
	char *path = path_join(done->path, link->path);
	char *text = file_link(AT_FDCWD, path);
	bool planned = table_get(&r->arrivals, span_of(path));
	mode_t mode;

	free(occupant(r, path, &mode));
	if (!mode && !planned) {
		plan_link(part, path, NULL, link->link);
		expect_arrival(r, path, path);
	} else if (mode && !str_eq(text, link->link)) {
		plan_note(part,
			  "something else lies at '%s', so the link to '%s' is "
			  "not put back",
			  path, link->link);
	}
	free(text);
	free(path);
}

void releases_add(struct releases *r, const struct held_copy *copy)
{
	const struct part *done = copy->part;
	char *name = xformat("%lld/%s", (long long)copy->op->id,
			     path_base(done->path));
	struct version latest;
	struct part *part;
	char *shelf;

	version_latest(r->plan->store, done->skill, &latest);
	part = plan_part(r->plan, &(struct version){ .skill = done->skill,
						     .number = latest.number,
						     .name = done->name,
						     .path = done->path });
	part->basis = done->was;
	part->undoes = copy->op->id;
	shelf = plan_shelf(r->plan, part, RELEASE_SHELF, name);
	for (size_t i = done->steps.n; i; i--) {
		const struct step *step = &done->steps.v[i - 1];

		if (step->to)
			add_move(r, part, step, shelf);
		EACH (link, step->before)
			add_link(r, part, step, link);
	}
	if (!part->fault && part->steps.n)
		part->fault = step_obstacle(part->steps.v);
	if (part->fault) {
		EACH (step, part->steps)
			if (step->to)
				cancel_arrival(r, step->to);
		strings_release(&part->notes);
	}
	plan_abandon(part);
	plan_tidy(r->plan);
	version_release(&latest);
	free(shelf);
	free(name);
}
