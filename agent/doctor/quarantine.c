/* Compares the quarantine on the disk with the record. */
#include "agent/change/plan_files.h"
#include "agent/doctor/check.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "agent/change/quarantine.h"
#include "agent/revoke/resolve.h"
#include "agent/store/version.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/base/table.h"
#include "scanner/tree/listing.h"

/* A copy lies in a folder for its skill, in a folder for its operation. */
#define COPY_DEPTH 3

static void check_copy(struct doctor *d, const struct revocations *list,
		       const struct quarantined_copy *copy, const char *dir)
{
	const struct revocation *r =
		revocations_find(list, copy->op->revocation);
	long long id = copy->op->revocation;
	struct resolution now = { 0 };
	struct version v = { 0 };

	if (!revocation_in_force(r) &&
	    version_get(d->store, copy->part->skill, copy->part->prior_version,
			&v))
		resolve_version(d->store, list, &v, &now);
	if (now.state == RESOLVE_REFUSED)
		r = now.revocation;
	if (revocation_in_force(r)) {
		id = r->id;
		check_add(d, CHECK_NOTE,
			  "'%s' is held at '%s' under revocation %lld (%s)",
			  copy->part->path, dir, id, revocation_label(r));
	} else {
		check_add(d, CHECK_PROBLEM,
			  "'%s' is still held at '%s', though revocation %lld "
			  "is no longer in force",
			  copy->part->path, dir, id);
	}
	check_fix(d, "skilltrail revoke --undo %lld", id);
	version_release(&v);
}

/* Walks the quarantine. `known` maps folders to the copies on record. */
static void check_quarantine_folder(struct doctor *d,
				    const struct revocations *list,
				    const struct table *known, const char *path,
				    int depth)
{
	const struct quarantined_copy *copy = table_get(known, span_of(path));
	struct listing names = { 0 };
	int dir = -1;

	if (copy) {
		check_copy(d, list, copy, path);
	} else if (depth == COPY_DEPTH ||
		   ((dir = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) <
			    0 &&
		    errno == ENOTDIR)) {
		check_add(d, CHECK_PROBLEM,
			  "'%s' is in quarantine, but the record does not say "
			  "why, or where it came from",
			  path);
		check_fix(d, "look it over, then move it back by hand or "
			     "delete it");
	} else if (dir < 0 ? errno != ENOENT : listing_read(&names, dir) < 0) {
		check_add(d, CHECK_BLIND, "cannot list '%s': %s", path,
			  strerror(errno));
	}
	file_close(dir);
	EACH (name, names) {
		char *below = path_join(path, name->name);

		check_quarantine_folder(d, list, known, below, depth + 1);
		free(below);
	}
	listing_release(&names);
}

/* Lists files that an undo set aside, since others had taken their place. */
static void check_set_aside(struct doctor *d, const struct operation *op,
			    const char *dir)
{
	struct stat st;

	EACH (part, op->parts)
		EACH (step, part->steps) {
			if (!op->revocation || !step->to ||
			    !path_below(step->to, dir) ||
			    lstat(step->to, &st) < 0)
				continue;
			check_add(d, CHECK_NOTE,
				  "files of '%s' were set aside at '%s' when "
				  "revocation %lld let them out, since others "
				  "lay in their place",
				  part->path, step->to,
				  (long long)op->revocation);
			check_fix(d, "copy back what you need, and delete the "
				     "rest");
		}
}

/* What is still in quarantine, and how does it come back? */
void check_quarantine(struct doctor *d)
{
	char *state_dir = path_real(d->settings.state_dir);
	char *quarantine = path_join(state_dir, QUARANTINE_AREA);
	char *aside = path_join(state_dir, DISPLACED_AREA);
	struct revocations list = { 0 };
	struct table known = { 0 };
	size_t before = d->checks->n;
	struct quarantined_copies copies;

	d->name = "quarantine";
	revocations_get(d->store, &list);
	quarantined_copies_get(d->store, &copies);
	EACH (copy, copies) {
		char *dir = quarantined_copy_folder(copy);

		table_put(&known, span_of(dir), copy);
		free(dir);
	}
	check_quarantine_folder(d, &list, &known, quarantine, 0);
	EACH (op, copies.operations)
		check_set_aside(d, op, aside);
	if (d->checks->n == before)
		check_pass(d, "nothing is held");
	table_release(&known, NULL);
	quarantined_copies_release(&copies);
	revocations_release(&list);
	free(aside);
	free(quarantine);
	free(state_dir);
}
