#include "agent/store/trusted.h"

#include "agent/store/verify.h"
#include "scanner/base/clock.h"

/* Trust passes from the old key to the new, and the old one loses it. */
static void follow_rotation(struct trusted *r, int64_t seq,
			    const struct signer_change *change)
{
	bool trusted = false;

	for (size_t i = 0; i < r->keys.n; i++)
		if (public_key_eq(&r->keys.v[i], &change->old) &&
		    !map_get(&r->retired, i + 1)) {
			*map_at(&r->retired, i + 1) = (uint64_t)seq;
			trusted = true;
		}
	if (trusted)
		PUSH(r->keys, change->new);
}

void trusted_meet(struct trusted *r, const struct entry *e,
		  const struct signer_change *change)
{
	if (r->head && digest_eq(r->head, &e->hash))
		r->head_at = e->seq;
	if (change && change->endorsed)
		follow_rotation(r, e->seq, change);
	for (; r->next < r->checkpoints.n; r->next++) {
		struct checkpoint *c = &r->checkpoints.v[r->next];

		if (c->head.seq > e->seq)
			break;
		c->agrees = c->head.seq == e->seq &&
			    digest_eq(&c->head.hash, &e->hash);
	}
}

static enum signature check(const struct trusted *r, const struct checkpoint *c)
{
	enum signature result = SIGNATURE_UNKNOWN_KEY;

	for (size_t i = 0; i < r->keys.n && !result; i++) {
		int64_t retired = (int64_t)map_get(&r->retired, i + 1);

		if (!retired || c->head.seq < retired)
			result = checkpoint_check(c, &r->keys.v[i]);
	}
	return result;
}

static void contradict(const struct trusted *r, const struct checkpoint *c,
		       bool trusted, struct verdict *v)
{
	v->state = CHAIN_TRUNCATED;
	if (c->head.seq > v->entries) {
		v->bad = v->entries + 1;
		buf_addf(&v->reason,
			 "it is missing; the record was cut short or replaced, "
			 "as it had %lld entries",
			 (long long)c->head.seq);
	} else {
		v->bad = MIN(r->signed_to + 1, c->head.seq);
		buf_adds(&v->reason, "it");
		if (v->bad < c->head.seq)
			buf_addf(&v->reason, ", or one up to entry %lld,",
				 (long long)c->head.seq);
		buf_adds(&v->reason, " has been replaced since it was signed");
	}
	buf_addf(&v->reason, " on %s (checkpoint on line %zu%s)",
		 clock_iso(c->time).s, c->line,
		 trusted ? "" : ", not by a trusted key");
}

/*
 * A checkpoint by an unknown key proves nothing, but may still disagree. If it
 * were passed over, cutting the chain before a rotation would silence all that
 * the new key has signed.
 */
static bool judge_checkpoints(struct trusted *r, struct verdict *v)
{
	EACH (c, r->checkpoints) {
		enum signature signature = check(r, c);

		if (signature == SIGNATURE_BAD) {
			buf_addf(&v->reason,
				 "the checkpoint on line %zu has a bad "
				 "signature",
				 c->line);
			return false;
		}
		if (!c->agrees) {
			contradict(r, c, signature == SIGNATURE_GOOD, v);
			return false;
		}
		if (signature == SIGNATURE_GOOD)
			r->signed_to = c->head.seq;
		++*(signature == SIGNATURE_GOOD ? &r->good : &r->untrusted);
	}
	if (r->untrusted && !r->good)
		buf_adds(&v->reason,
			 "no checkpoint is signed by a trusted key");
	return !v->reason.n;
}

bool trusted_judge(struct trusted *r, struct verdict *v)
{
	if (!judge_checkpoints(r, v))
		return false;
	if (!r->head || r->head_at)
		return true;
	v->state = CHAIN_TRUNCATED;
	buf_addf(&v->reason,
		 "the given head is not among the %lld entries; the record was "
		 "cut short or replaced",
		 (long long)v->entries);
	return false;
}

void trusted_release(struct trusted *r)
{
	free(r->checkpoints.v);
	free(r->keys.v);
	map_release(&r->retired);
}
