#include "agent/revoke/put_back.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/change/quarantine.h"
#include "agent/revoke/cut.h"
#include "agent/revoke/resolve.h"

/* The affected skill whose quarantined version this copy is, or NULL. */
static struct affected_skill *skill_of_copy(struct revoke_pass *pass,
					    const struct quarantined_copy *copy)
{
	EACH (skill, pass->affected)
		if (skill->outcome == SKILL_QUARANTINED &&
		    skill->latest.skill == copy->part->skill &&
		    skill->taint.version == copy->part->prior_version)
			return skill;
	return NULL;
}

/*
 * An undo frees its own revocation's copies, and those that earlier undos had
 * to leave because of this revocation. Any other pass frees the copies that
 * replays have cleared.
 */
static bool is_due_back(struct revoke_pass *pass, struct revoke_check *c,
			const struct revocations *list,
			const struct quarantined_copy *copy,
			const struct version *v)
{
	const struct affected_skill *skill = skill_of_copy(pass, copy);
	char *dir;
	struct stat st;
	struct taint t;
	bool deleted;

	if (!pass->r->undone)
		return skill && skill->cleared && !pass->damaged;
	if (skill)
		return true;
	dir = quarantined_copy_folder(copy);
	deleted = lstat(dir, &st) < 0 && errno == ENOENT;
	free(dir);
	if (deleted ||
	    revocation_in_force(revocations_find(list, copy->op->revocation)))
		return false;
	if (copy->op->revocation == pass->r->id)
		return true;
	t = revoke_check_taint(c, v, true);
	return taint_best_match(&t).ground != GROUND_NONE;
}

/* Takes over `reason`. */
static void keep_copy(struct revoke_pass *pass,
		      const struct quarantined_copy *copy, char *reason)
{
	struct kept_copy kept = { xstrdup(copy->part->name),
				  xstrdup(copy->part->path),
				  quarantined_copy_folder(copy), reason };
	struct affected_skill *skill = skill_of_copy(pass, copy);

	if (skill)
		str_set(&skill->error, kept.reason);
	PUSH(pass->kept, kept);
}

/* The revocation in force that keeps a cut's lines out, or NULL. */
static const struct revocation *upheld_by(struct store *s,
					  const struct revocations *list,
					  const struct cut *cut)
{
	EACH (r, *list) {
		struct revoke_check c;
		bool upheld;

		if (!revocation_in_force(r))
			continue;
		revoke_check_open(&c, s, r);
		upheld = cut_is_upheld(cut, &c);
		revoke_check_close(&c);
		if (upheld)
			return r;
	}
	return NULL;
}

/* Puts back what is_due_back() would, of the lines that were cut. */
static void put_cuts_back(struct revoke_pass *pass, struct revoke_check *c,
			  const struct revocations *list,
			  const struct operations *operations)
{
	struct plan *p = &pass->plans[STAGE_RELEASE];
	struct cuts cuts = { 0 };

	cuts_find(operations, &cuts);
	EACH (cut, cuts) {
		int64_t id = cut->op->revocation;
		const struct revocation *other;

		if (revocation_in_force(revocations_find(list, id)) ||
		    (id != pass->r->id && !cut_is_upheld(cut, c)))
			continue;
		if (!(other = upheld_by(p->store, list, cut))) {
			cut_plan_undo(p, cut);
			continue;
		}
		PUSH(pass->kept,
		     (struct kept_copy){
			     xstrdup(cut->part->name), xstrdup(cut->part->path),
			     NULL,
			     xformat("they are also from %s, which was revoked "
				     "(revocation %lld)",
				     revocation_label(other),
				     (long long)other->id) });
	}
	free(cuts.v);
}

/*
 * The newest copy comes back first, since it may be the folder around another.
 * A copy stays in quarantine for as long as any revocation refuses it.
 */
void put_back_plan(struct revoke_pass *pass)
{
	struct plan *p = &pass->plans[STAGE_RELEASE];
	struct revocations list = { 0 };
	struct arrivals arrivals = { 0 };
	struct quarantined_copies copies;
	struct revoke_check c;
	bool needed = pass->r->undone;

	EACH (skill, pass->affected)
		needed |= skill->cleared;
	if (!needed)
		return;
	revocations_get(p->store, &list);
	/* In a preview, the undo is not in the chain. */
	EACH (r, list)
		r->undone |= pass->r->undone && r->id == pass->r->id;
	pass->damaged |= revoke_check_open(&c, p->store, pass->r) < 0;
	quarantined_copies_get(p->store, &copies);
	EACH (copy, copies) {
		struct resolution now;
		struct version v;

		version_get(p->store, copy->part->skill,
			    copy->part->prior_version, &v);
		if (is_due_back(pass, &c, &list, copy, &v)) {
			if (resolve_version(p->store, &list, &v, &now) < 0)
				pass->damaged = true;
			if (now.state == RESOLVE_REFUSED)
				keep_copy(pass, copy, resolution_reason(&now));
			else if (v.git_dir && access(v.work_tree, F_OK) < 0)
				keep_copy(pass, copy,
					  xstrdup("its worktree has been "
						  "removed"));
			else
				quarantine_plan_return(p, &arrivals, copy);
		}
		version_release(&v);
	}
	if (pass->r->undone)
		put_cuts_back(pass, &c, &list, &copies.operations);
	arrivals_release(&arrivals);
	quarantined_copies_release(&copies);
	revoke_check_close(&c);
	revocations_release(&list);
}
