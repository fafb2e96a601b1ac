#include "agent/doctor/quarantine.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "agent/change/quarantine.h"
#include "agent/change/release.h"
#include "agent/revoke/resolve.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/tree/listing.h"

/* A copy lies in a folder for its operation, and in one for its skill. */
#define COPY_DEPTH 3

static void check_copy(struct doctor *c, const struct revocations *list,
		       const struct held_copy *copy, const char *dir)
{
	const struct revocation *r =
		revocations_find(list, copy->op->revocation);
	long long id = copy->op->revocation;
	struct resolution now = { 0 };
	struct version v = { 0 };

	if (!revocation_in_force(r) &&
	    version_get(c->store, copy->part->skill, copy->part->was, &v))
		resolve_version(c->store, list, &v, &now);
	if (now.service == RESOLVE_REFUSED)
		r = now.revocation;
	if (revocation_in_force(r)) {
		id = r->id;
		check_add(c, CHECK_NOTE,
			  "'%s' is held at '%s' under revocation %lld (%s)",
			  copy->part->path, dir, id, revocation_label(r));
	} else {
		check_add(c, CHECK_PROBLEM,
			  "'%s' is still held at '%s', though revocation %lld "
			  "is no longer in force",
			  copy->part->path, dir, id);
	}
	check_fix(c, "skilltrail revoke --undo %lld", id);
	version_release(&v);
}

/* `known` has the copies that are on record, by their folders. */
static void check_folder(struct doctor *c, const struct revocations *list,
			 const struct table *known, const char *path, int depth)
{
	const struct held_copy *copy = table_get(known, span_of(path));
	struct listing names = { 0 };
	int dir = -1;

	if (copy) {
		check_copy(c, list, copy, path);
	} else if (depth == COPY_DEPTH ||
		   ((dir = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) <
			    0 &&
		    errno == ENOTDIR)) {
		check_add(c, CHECK_PROBLEM,
			  "'%s' is in quarantine, but the record does not say "
			  "why, or where it came from",
			  path);
		check_fix(c, "look it over, then move it back by hand or "
			     "delete it");
	} else if (dir < 0 ? errno != ENOENT : listing_read(&names, dir) < 0) {
		check_add(c, CHECK_BLIND, "cannot list '%s': %s", path,
			  strerror(errno));
	}
	file_close(dir);
	EACH (name, names) {
		char *below = path_join(path, name->name);

		check_folder(c, list, known, below, depth + 1);
		free(below);
	}
	listing_release(&names);
}

/* What an undo could not put back, since the skill's place had its like. */
static void check_set_aside(struct doctor *c, const struct operation *op,
			    const char *shelf)
{
	struct stat st;

	EACH (part, op->parts)
		EACH (step, part->steps) {
			if (!op->revocation || !step->to ||
			    !path_below(step->to, shelf) ||
			    lstat(step->to, &st) < 0)
				continue;
			check_add(c, CHECK_NOTE,
				  "files of '%s' were set aside at '%s' when "
				  "revocation %lld let them out, since others "
				  "lay in their place",
				  part->path, step->to,
				  (long long)op->revocation);
			check_fix(c, "copy back what you need, and delete the "
				     "rest");
		}
}

void check_quarantine(struct doctor *c)
{
	char *own = path_real(c->settings.state_dir);
	char *shelf = path_join(own, QUARANTINE_SHELF);
	char *aside = path_join(own, RELEASE_SHELF);
	struct revocations list = { 0 };
	struct table known = { 0 };
	size_t before = c->checks.n;
	struct held_copies copies;

	c->name = "quarantine";
	revocations_get(c->store, &list);
	held_copies_get(c->store, &copies);
	EACH (copy, copies) {
		char *dir = held_copy_folder(copy);

		table_put(&known, span_of(dir), copy);
		free(dir);
	}
	check_folder(c, &list, &known, shelf, 0);
	EACH (op, copies.operations)
		check_set_aside(c, op, aside);
	if (c->checks.n == before)
		check_pass(c, "nothing is held");
	table_release(&known, NULL);
	held_copies_release(&copies);
	revocations_release(&list);
	free(aside);
	free(shelf);
	free(own);
}
