#include "agent/revoke/verdict.h"

#include "agent/store/intact.h"

static bool is_weaker(struct taint_match now, struct taint_match before)
{
	return now.ground > before.ground;
}

/*
 * An entry or a row of the index that is gone leaves no trace in a descent. So
 * the skills that a source went through are checked before any is cleared.
 */
static bool holders_are_intact(struct revoke_check *q)
{
	struct store *s = q->lineage.store;
	struct versions tainted = { 0 };

	if (q->holders_checked)
		return q->holders_intact;
	q->holders_checked = true;
	q->holders_intact = !chain_has_holes(s);
	taints_latest(s, &tainted);
	EACH (v, tainted)
		q->holders_intact =
			q->holders_intact && skill_is_intact(s, v->skill);
	versions_release(&tainted);
	q->lineage.damaged |= !q->holders_intact;
	return q->holders_intact;
}

static bool is_found_in(struct revoke_check *q, const struct taint *before,
			int64_t number)
{
	struct version v;
	bool found = version_get(q->lineage.store, before->skill, number, &v) &&
		     !is_weaker(revoke_check_text(q, &v), before->text);

	version_release(&v);
	return found;
}

/* Would a search still find the text that an earlier one did, were it there? */
static bool can_still_find(struct revoke_check *q, const struct taint *before)
{
	return !q->revoked_text.reduced ||
	       is_found_in(q, before, before->text.newest) ||
	       is_found_in(q, before, before->version);
}

struct taint verdict_of(struct revoke_check *q, const struct version *v,
			bool search)
{
	struct taint before = taint_last(q->lineage.store, q->revocation, v);
	struct taint t = { .revocation = q->revocation,
			   .skill = v->skill,
			   .version = v->number,
			   .lineage = revoke_check_lineage(q, v),
			   .text = NO_TAINT_MATCH };
	bool doubted = revoke_check_doubts(q, v->skill);

	if (is_weaker(t.lineage, before.lineage) &&
	    (doubted || !holders_are_intact(q))) {
		t.lineage = taint_match_join(t.lineage, before.lineage);
		doubted = true;
	}
	if (search) {
		bool unread;

		t.text = revoke_check_search(q, v, &unread);
		t.unchecked = unread || q->revoked_text.missing;
		if (is_weaker(t.text, before.text) &&
		    (unread || doubted || !can_still_find(q, &before) ||
		     !holders_are_intact(q))) {
			t.text = taint_match_join(t.text, before.text);
			t.unchecked = true;
		}
	} else if (before.version == v->number) {
		t.text = before.text;
		t.unchecked = before.unchecked;
	}
	t.unchecked |= doubted;
	return t;
}

int verdicts_of(struct store *s, const struct revocations *list,
		const struct version *v, struct taints *out)
{
	int rc = 0;

	EACH (r, *list) {
		struct revoke_check q;

		if (!revocation_in_force(r))
			continue;
		rc |= revoke_check_open(&q, s, r);
		PUSH(*out, verdict_of(&q, v, true));
		revoke_check_close(&q);
	}
	return rc;
}
