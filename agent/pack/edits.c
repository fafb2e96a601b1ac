#include "agent/pack/edits.h"

#include "agent/store/call_write.h"
#include "agent/store/composed.h"
#include "scanner/git/head_log.h"

struct edit_search {
	struct update *update;
	struct store *store;
	const struct packs *revisions;
	struct buf head_log; /* of a git pack */

	/* The revision that is being judged: */
	const struct pack *by;
	bool rewrote; /* it may have undone commits */
	/*
	 * One skill on either side of it, and today. The last two may be zeros.
	 */
	struct version before, after, now;
};

/* If it is known which lines of a mixed edit are local, leaves only those. */
static void keep_typed(struct store *s, const struct version *edited,
		       struct dropped_files *files)
{
	struct composed_lines composed;

	if (composed_get(s,
			 (struct version_id){ edited->skill, edited->number },
			 &composed))
		dropped_keep(files, &composed);
	composed_release(&composed);
}

/* Compares with `after` in the place of the version that the update made. */
static int find_files(struct edit_search *es, const struct dropped_edit *edit,
		      const struct version *after, struct dropped_files *out)
{
	const struct version *versions[] = { &edit->original, &edit->edited,
					     &es->before, after };
	struct version_files files[LEN(versions)] = { 0 };
	int rc = 0;

	for (size_t i = 0; i < LEN(versions); i++)
		if (rc == 0 && versions[i]->skill)
			rc = version_read_files(es->store, versions[i],
						&files[i]);
	if (rc == 0)
		dropped_find(out, blob_load, es->store,
			     &(struct edit_history){
				     &files[0].tree, &files[1].tree,
				     &files[2].tree, &files[3].tree });
	if (edit->mixed)
		keep_typed(es->store, &edit->edited, out);
	for (size_t i = 0; i < LEN(versions); i++)
		version_files_release(&files[i]);
	return rc;
}

/* Takes over the edit, and adds it if the update undid any of it. */
static int add_edit(struct edit_search *es, struct dropped_edit *edit)
{
	struct dropped_files missing = { 0 };
	int rc = find_files(es, edit, &es->after, &edit->files);

	if (rc == 0 && edit->files.n && es->now.skill) {
		version_get(es->store, es->now.skill, es->now.number,
			    &edit->now);
		rc = find_files(es, edit, &es->now, &missing);
		edit->is_back = !missing.n;
	}
	if (edit->files.n)
		PUSH(es->update->dropped, *edit);
	else
		dropped_edit_release(edit);
	dropped_release(&missing);
	return rc;
}

/* Judges the edit that made one version of another. */
static int judge_edit(struct edit_search *es, int64_t original, int64_t edited)
{
	struct dropped_edit edit = { .by = es->by };
	int64_t skill = es->before.skill;

	if (original != edited &&
	    version_get(es->store, skill, original, &edit.original) &&
	    version_get(es->store, skill, edited, &edit.edited))
		return add_edit(es, &edit);
	dropped_edit_release(&edit);
	return 0;
}

/* Judges a session's edit that was first seen together with an update. */
static int judge_mixed(struct edit_search *es, const struct pack_member *m)
{
	struct dropped_edit edit = { .by = es->by, .mixed = true };
	struct writer w = { 0 };
	bool by_session;

	attribution_writer(es->store, m->skill, m->version, &w);
	by_session = w.session;
	writer_release(&w);
	if (by_session && pack_member_altered(es->store, m) &&
	    member_version(es->store, m, &edit.edited) &&
	    version_parent(es->store, &edit.edited, &edit.original))
		return add_edit(es, &edit);
	dropped_edit_release(&edit);
	return 0;
}

/*
 * An edit that earlier updates merged can still be dropped by this one, so the
 * search goes back to the revision that last installed the skill unaltered.
 */
static int judge_uncommitted(struct edit_search *es,
			     const struct pack_member *m)
{
	int rc = judge_edit(es, m->version, es->before.number);

	for (const struct pack *p = es->by - 1;
	     rc == 0 && m->altered && !p->record && p > es->revisions->v &&
	     (m = pack_member_of(p - 1, m->skill));
	     p--) {
		struct version last;

		pack_member_edited(es->store, m, p, &last);
		rc = judge_edit(es, m->version, last.number);
		version_release(&last);
	}
	return rc;
}

/* A commit that was made here is a local edit, though it makes a revision. */
static int judge_committed(struct edit_search *es)
{
	for (const struct pack *p = es->by - 1; p > es->revisions->v; p--) {
		const struct pack_member *m =
			pack_member_of(p, es->before.skill);
		const struct pack_member *old =
			pack_member_of(p - 1, es->before.skill);

		if (m && old && m->version != old->version &&
		    head_log_made(buf_span(&es->head_log), p->revision) &&
		    judge_edit(es, old->version, m->version) < 0)
			return -1;
	}
	return 0;
}

static int64_t first_write(struct store *s, const struct pack *p)
{
	int64_t first = NEVER;

	EACH (m, p->members) {
		const struct pack_member *old = pack_member_of(p - 1, m->skill);
		struct version v = { 0 };

		if ((!old || old->version != m->version) &&
		    member_version(s, m, &v))
			first = MIN(first, v.written);
		version_release(&v);
	}
	return first;
}

bool edits_left(struct store *s, const struct pack_member *m,
		const struct pack *next, struct version *last,
		struct version *cleaned)
{
	const struct pack_member *then =
		next ? pack_member_of(next, m->skill) : NULL;
	bool edited = pack_member_edited(s, m, next, last);

	*cleaned = (struct version){ 0 };
	if (edited || !then || then->version != m->version ||
	    last->number <= m->version ||
	    last->time + CLOCK_TICK < first_write(s, next))
		return edited;
	*cleaned = *last;
	return version_previous(s, cleaned, last);
}

static void find_today(struct edit_search *es, const struct pack_member *m)
{
	const struct pack *newest = &es->revisions->v[es->revisions->n - 1];

	m = member_counterpart(es->by - 1, m, newest);
	if (m && version_latest(es->store, m->skill, &es->now) &&
	    es->now.change == CHANGE_REMOVED) {
		version_release(&es->now);
		es->now = (struct version){ 0 };
	}
}

static int judge_member(struct edit_search *es, const struct pack_member *m)
{
	const struct pack_member *then =
		member_counterpart(es->by - 1, m, es->by);
	bool same_skill = then && then->skill == m->skill;
	bool edited = edits_left(es->store, m, es->by, &es->before, &es->after);
	size_t found = es->update->dropped.n;
	int rc;

	if (same_skill && then->version == m->version) {
		if (!es->after.skill)
			return 0;
	} else if (!edited && !es->rewrote) {
		return 0;
	} else if (then) {
		member_version(es->store, then, &es->after);
	}
	find_today(es, m);
	rc = judge_uncommitted(es, m);
	if (rc == 0 && es->rewrote)
		rc = judge_committed(es);
	/*
	 * The same files came again, which at last shows what had been edited.
	 */
	if (rc == 0 && found == es->update->dropped.n && same_skill &&
	    m->altered && !then->altered && m->stamp &&
	    str_eq(m->stamp, then->stamp))
		rc = judge_edit(es, es->after.number, es->before.number);
	else if (rc == 0 && es->by->record)
		rc = judge_mixed(es, m);
	return rc;
}

static int judge_revision(struct edit_search *es)
{
	struct span log = buf_span(&es->head_log);
	int rc = 0;

	if (head_log_made(log, es->by->revision))
		return 0;
	es->rewrote = head_log_rewrote(log, es->by->revision);
	EACH (m, es->by[-1].members) {
		if (rc == 0)
			rc = judge_member(es, m);
		version_release(&es->before);
		version_release(&es->after);
		version_release(&es->now);
		es->before = es->after = es->now = (struct version){ 0 };
	}
	return rc;
}

int edits_find_dropped(struct update *u, struct store *s,
		       const struct packs *revisions)
{
	struct edit_search es = { .update = u,
				  .store = s,
				  .revisions = revisions };
	int rc = 0;

	if (!u->from)
		return 0;
	if (!u->to->record && u->to->folder)
		head_log_read(&es.head_log, u->to->folder);
	for (es.by = u->from + 1; rc == 0 && es.by <= u->to; es.by++)
		rc = judge_revision(&es);
	buf_release(&es.head_log);
	return rc;
}
