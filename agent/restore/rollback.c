#include "agent/restore/rollback.h"

#include "agent/change/apply.h"
#include "agent/change/plan_files.h"
#include "agent/pack/edits.h"
#include "agent/restore/restore.h"
#include "agent/revoke/resolve.h"
#include "scanner/base/error.h"
#include "scanner/base/path.h"

void rollback_choose(struct rollback *r, struct store *s,
		     const struct packs *revisions)
{
	const struct pack *newest = &revisions->v[revisions->n - 1];
	bool changed = false, removed = false;
	int64_t last = newest->seq;

	EACH (m, newest->members) {
		struct version installed, v;

		member_version(s, m, &installed);
		if (version_latest(s, m->skill, &v) && v.seq > last &&
		    !pack_same_files(s, &v, &installed)) {
			last = v.seq;
			changed = true;
			removed = v.change == CHANGE_REMOVED && !v.operation;
		}
		version_release(&installed);
		version_release(&v);
	}
	r->revision = changed || revisions->n == 1 ? newest : newest - 1;
	r->as_left = removed || r->revision != newest;
}

static void check_place(struct plan *p, struct part *part,
			const struct version *v)
{
	struct revocations list = { 0 };
	struct resolution r;

	revocations_get(p->store, &list);
	if (resolve_version(p->store, &list, v, &r) < 0 ||
	    r.state == RESOLVE_REFUSED) {
		char *reason = resolution_reason(&r);

		plan_fault(part, "version %lld cannot come back: %s",
			   (long long)v->number, reason);
		free(reason);
	}
	plan_check_place(part);
	revocations_release(&list);
}

/*
 * Puts the files of `v` at `path`, where its skill is not. With `moves`, the
 * skill's folder goes there first.
 */
static int plan_elsewhere(struct plan *p, const struct version *v,
			  const char *path, bool moves)
{
	struct version_files have = { 0 }, want = { 0 };
	struct version there, latest;
	struct part *part;
	int rc;

	version_at_path(p->store, path, &there);
	version_latest(p->store, there.skill && !moves ? there.skill : v->skill,
		       &latest);
	part = plan_add_part(p, &latest);
	str_set(&part->path, path);
	part->basis = v->number;
	rc = version_read_files(p->store, v, &want);
	if (rc == 0 && (moves || str_eq(latest.path, path)))
		rc = version_read_files(p->store, &latest, &have);
	if (rc == 0)
		check_place(p, part, v);
	if (moves && !part->fault) {
		struct step move = { .path = latest.path, .to = part->path };

		part->former_path = xstrdup(latest.path);
		str_set(&part->name, v->name);
		if (!(part->fault = step_obstacle(p->store, &move)))
			plan_move(part, latest.path, path);
	}
	if (rc == 0 && !part->fault)
		plan_files(p, part, moves ? latest.path : path, &have.tree,
			   &want.tree);
	plan_drop_empty_part(p);
	version_files_release(&have);
	version_files_release(&want);
	version_release(&there);
	version_release(&latest);
	return rc;
}

/* Where the member is to go, if that is not the place of its own skill. */
static char *other_place(struct store *s, const struct pack *revision,
			 const struct pack_member *m, const struct version *v,
			 const struct pack *newest)
{
	const struct pack_member *now = pack_member_at(newest, m->path);
	const char *below = NULL;
	struct version latest;
	char *path = NULL;

	if (pack_member_of(newest, m->skill))
		return NULL;
	if (now && version_latest(s, now->skill, &latest)) {
		path = xstrdup(latest.path);
		version_release(&latest);
		return path;
	}
	if (revision->folder && newest->folder &&
	    !str_eq(revision->folder, newest->folder))
		below = path_below(v->path, revision->folder);
	if (!below)
		return NULL;
	return *below ? path_join(newest->folder, below)
		      : xstrdup(newest->folder);
}

/* Did a later revision move the skill within the pack? */
static bool has_moved(struct store *s, const struct pack_member *m,
		      const struct version *v, const struct pack *newest)
{
	const struct pack_member *now = pack_member_of(newest, m->skill);
	struct version latest = { 0 };
	bool moved = now && !str_eq(now->path, m->path) &&
		     version_latest(s, m->skill, &latest) &&
		     latest.change != CHANGE_REMOVED &&
		     !str_eq(latest.path, v->path);

	version_release(&latest);
	return moved;
}

static int plan_member(const struct rollback *r, struct plan *p,
		       const struct pack_member *m, const struct pack *newest)
{
	struct version v = { 0 }, cleaned = { 0 };
	char *place;
	int rc;

	if (r->as_left)
		edits_left(p->store, m,
			   r->revision < newest ? r->revision + 1 : NULL, &v,
			   &cleaned);
	else
		member_version(p->store, m, &v);
	version_release(&cleaned);
	if (!v.skill)
		return error_fault("the record lacks a version of '%s'",
				   m->path);
	place = other_place(p->store, r->revision, m, &v, newest);
	if (place)
		rc = plan_elsewhere(p, &v, place, false);
	else if (has_moved(p->store, m, &v, newest))
		rc = plan_elsewhere(p, &v, v.path, true);
	else
		rc = restore_version(p, &v, NULL);
	version_release(&v);
	free(place);
	return rc;
}

/*
 * Removes the files that the record holds, and the folder if it is then empty.
 */
static int plan_removal(struct plan *p, const struct pack_member *m)
{
	struct version_files have = { 0 };
	struct version latest;
	struct part *part;
	int rc = 0;

	if (version_latest(p->store, m->skill, &latest) &&
	    latest.change != CHANGE_REMOVED &&
	    (rc = version_read_files(p->store, &latest, &have)) == 0) {
		part = plan_add_part(p, &latest);
		plan_files(p, part, latest.path, &have.tree,
			   &(struct tree){ 0 });
		EACH (step, part->steps)
			while (step->after.folders.n)
				free(step->after.folders
					     .v[--step->after.folders.n]
					     .path);
		plan_note(part, "it came with a later revision");
	}
	version_files_release(&have);
	version_release(&latest);
	return rc;
}

static void note_what_stays(struct rollback *r, const struct pack *install,
			    const struct pack *newest)
{
	struct buf text = { 0 };

	if (install->record && (install->gone || r->revision != newest)) {
		buf_adds(&text, "the installer's record, ");
		path_abbreviate(&text, install->record);
		buf_adds(&text,
			 install->gone ? ", is left as it is, without this pack"
				       : ", is left as it is, at the later "
					 "revision");
	} else if (!install->record && install->gone) {
		buf_adds(&text, "the git repository is not on record, and does "
				"not come back");
	} else if (!install->record && r->revision != newest) {
		buf_adds(&text, "git's HEAD and index are left as they are, so "
				"git will list these changes as uncommitted");
	}
	if (text.n) {
		PUSH(r->notes, buf_detach(&text));
		strings_add(
			&r->notes,
			"files outside the pack's skills are left as they are");
	}
}

int rollback_plan(struct rollback *r, struct plan *p,
		  const struct pack *install, const struct packs *revisions)
{
	const struct pack *newest = &revisions->v[revisions->n - 1];

	EACH (m, newest->members)
		if (!pack_member_at(r->revision, m->path) &&
		    !pack_member_of(r->revision, m->skill) &&
		    plan_removal(p, m) < 0)
			return -1;
	EACH (m, r->revision->members)
		if (plan_member(r, p, m, newest) < 0)
			return -1;
	if (p->op.parts.n)
		note_what_stays(r, install, newest);
	return 0;
}
