#include "agent/record/candidate.h"

#include "scanner/text/print.h"

/* The fingerprint of a word or two, which has no phrase to share. */
#define TINY_TEXT 12

/* Could a claim on a folder above be about this version? */
static bool reaches_down(const struct claim *c, const struct delta *d)
{
	if ((c->flags & CLAIM_GUESS) && !delta_is_new(d))
		return false;
	return (c->scope != SCOPE_PATH || (c->flags & CLAIM_DECLARED)) &&
	       (c->started - CLOCK_TICK <= d->version.written ||
		is_off_clock(c));
}

void candidates_gather(struct finder *f)
{
	const struct delta *d = f->d;
	VEC(const struct delta_path *) paths = { 0 };
	int64_t first = d->version.written;

	EACH (file, d->files)
		first = MIN(first, file->written);
	EACH (path, d->paths) {
		if (claims_on(f->r->store, path->key,
			      (path->above ? first
					   : MIN(first, d->previous.written)) -
				      CLOCK_TICK,
			      d->version.written, ARRIVAL, &f->a->claims))
			f->a->limits |= LIMIT_CALLS;
		while (paths.n < f->a->claims.n)
			PUSH(paths, path);
	}
	uses_amend_claims(&f->r->uses, &f->a->claims);
	for (size_t i = 0; i < paths.n; i++) {
		const struct claim *c = &f->a->claims.v[i];

		if (!paths.v[i]->above || reaches_down(c, d))
			PUSH(f->all, (struct candidate){ .claim = c,
							 .path = paths.v[i] });
	}
	free(paths.v);
}

struct share candidate_share(struct finder *f, struct candidate *k, size_t line)
{
	if (!k->hits) {
		struct buf print = { 0 };

		print_get(f->r->store, k->claim->print, &print);
		k->hits = draft_probe(&f->d->draft, buf_span(&print));
		k->tiny = print_count(buf_span(&print)) <= TINY_TEXT;
		buf_release(&print);
	}
	return draft_share(&f->d->draft, f->d->draft.lines.v[line], k->hits);
}

bool candidate_has_part(const struct candidate *k, struct share share)
{
	return share.phrases || (k->tiny && share.hits);
}

bool claims_are_rivals(const struct claim *a, const struct claim *b)
{
	return a->session != b->session &&
	       (a->call != b->call || a->started != b->started);
}

void candidate_choose(struct finder *f, struct candidate *k)
{
	k->chosen = true;
	if (!f->a->last || k->claim->started >= f->a->last->started)
		f->a->last = k->claim;
}
