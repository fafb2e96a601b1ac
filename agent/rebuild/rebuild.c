#include "agent/rebuild/rebuild.h"

#include "agent/change/plan_files.h"
#include "agent/change/quarantine.h"
#include "agent/lineage/patch.h"
#include "scanner/base/error.h"

static int check_rebuildable(const struct revoked_lines *rl)
{
	const struct version *v = &rl->view->version;

	if (v->change == CHANGE_REMOVED)
		return error_invalid("'%s' has been removed; see 'skilltrail "
				     "restore'",
				     v->name);
	if (v->kind != KIND_SKILL)
		return error_invalid(
			"'%s' is a single file, and only skills are rebuilt; "
			"'skilltrail revoke' takes revoked lines out of a file",
			v->name);
	EACH (active, rl->revocations) {
		const struct revoke_check *c = &(*active)->check;

		if (source_spec_has_skill(&c->source, v->skill))
			return error_invalid(
				"all of '%s' was revoked, so none of "
				"it is clean; see 'skilltrail revoke "
				"--undo %lld'",
				v->name, (long long)c->revocation);
	}
	if (!rl->revocations.n)
		return error_invalid(
			"'%s' holds no revoked source, so there is "
			"nothing to rebuild",
			v->name);
	return 0;
}

/* Records where each line of the patched files was first written. */
static void add_line_maps(struct step *patch, const struct successor *s)
{
	EACH (f, patch->after) {
		const struct file_map *map =
			&s->map.v[tree_find(&s->tree, f->path) - s->tree.v];
		struct file_map copy = { 0 };

		EACH (run, *map)
			file_map_add(&copy, run->change, run->count, run->from);
		PUSH(patch->lines, copy);
	}
}

/*
 * The skill is cleaned where it lies, in `dir`, before any step moves it out of
 * quarantine. So the revoked lines are never in service.
 */
static void add_steps(struct part *part, const struct successor *s,
		      const char *dir)
{
	struct part there = { .skill = part->skill, .path = xstrdup(dir) };

	plan_files(s->plan, &there, dir, &s->revoked->view->files.tree,
		   &s->tree);
	EACH (step, there.steps)
		if (!step->to)
			add_line_maps(step, s);
	EACH (note, there.notes)
		plan_note(part, "%s", *note);
	if (there.fault)
		plan_fault(part, "%s", there.fault);
	if (!part->fault) {
		EACH (step, part->steps)
			PUSH(there.steps, *step);
		part->steps.n = 0;
		EACH (step, there.steps)
			PUSH(part->steps, *step);
		there.steps.n = 0;
	}
	part_release(&there);
}

static void add_part(const struct successor *s, const struct version *latest,
		     const struct quarantine *q,
		     const struct verification *verification)
{
	bool passed = verification->passed;
	char *dir = q->part ? quarantine_folder(q) : xstrdup(latest->path);
	struct part *part = q->part && passed
				    ? plan_undo(s->plan, &q->op, q->part)
				    : plan_add_part(s->plan, latest);

	part->basis = s->revoked->view->version.number;
	part->verification = verification_encode(verification);
	if (passed)
		add_steps(part, s, dir);
	else
		plan_fault(part, "the successor fails its checks");
	if (!part->steps.n)
		plan_fault(part, "the successor is no different");
	plan_cancel_if_faulty(part);
	free(dir);
}

int rebuild_plan(struct plan *p, const struct settings *settings,
		 const struct version *latest,
		 const struct rebuild_options *options, struct buf *patch,
		 struct verification *verification)
{
	struct quarantine q;
	int64_t number = quarantine_find(p->store, latest, &q)
				 ? q.part->prior_version
				 : latest->number;
	struct revoked_lines rl;
	struct successor s = { 0 };
	int rc = -1;

	if (revoked_lines_open(&rl, p->store, latest->skill, number) < 0 ||
	    check_rebuildable(&rl) < 0)
		goto out;
	successor_init(&s, &rl, p);
	if (rl.failed || rl.lineage.damaged ||
	    (options->from &&
	     successor_read(&s, settings, options->from) < 0) ||
	    (options->out && successor_write(&s, options->out) < 0) ||
	    patch_trees(patch, plan_load, p, &rl.view->files.tree, &s.tree) < 0)
		goto out;
	verification->edited = options->from;
	rc = successor_verify(verification, &s, settings, options->test);
	if (rc == 0)
		add_part(&s, latest, &q, verification);
out:
	successor_release(&s);
	revoked_lines_close(&rl);
	quarantine_release(&q);
	return rc;
}

int64_t rebuild_published(struct store *s, const struct operation *op)
{
	const struct part *part = &op->parts.v[0];
	struct version prior = { .skill = part->skill,
				 .number = part->prior_version };
	struct version next = { 0 };
	int64_t published;

	if (op->outcome && part_done(part))
		version_next(s, &prior, &next);
	published = next.number;
	version_release(&next);
	return published;
}

void rebuild_encode(json_object *o, const struct operation *op,
		    int64_t published)
{
	const struct part *part = &op->parts.v[0];

	json_set_str(o, "skill", part->name);
	json_set_str(o, "path", part->path);
	json_set(o, "version",
		 published ? json_object_new_int64(published) : NULL);
	json_set_int(o, "from", part->basis);
	json_set_bool(o, "published", published);
	json_set(o, "verification", json_object_get(part->verification));
}
