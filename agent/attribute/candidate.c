#include "agent/attribute/candidate.h"

#include "agent/attribute/uses.h"
#include "scanner/text/fingerprint.h"

/* The fingerprint of a word or two, which has no phrase to share. */
#define TINY_TEXT 12

/* Could a claim on a folder above be about this version? */
static bool reaches_down(const struct call_write *c, const struct delta *d)
{
	if ((c->flags & CALL_WRITE_GUESS) && !delta_is_new(d))
		return false;
	return (c->scope != SCOPE_PATH || (c->flags & CALL_WRITE_DECLARED)) &&
	       (c->started - CLOCK_TICK <= d->version.written ||
		call_write_is_off_clock(c));
}

void candidates_gather(struct finder *f)
{
	const struct delta *d = f->d;
	VEC(const struct delta_path *) paths = { 0 };
	int64_t first = d->version.written;

	EACH (file, d->files)
		first = MIN(first, file->written);
	EACH (path, d->paths) {
		if (call_writes_on(
			    f->r->store, path->key,
			    (path->above ? first
					 : MIN(first, d->previous.written)) -
				    CLOCK_TICK,
			    d->version.written, ARRIVAL, &f->a->call_writes))
			f->a->limits |= LIMIT_CALLS;
		while (paths.n < f->a->call_writes.n)
			PUSH(paths, path);
	}
	uses_amend_call_writes(f->r->uses, &f->a->call_writes);
	for (size_t i = 0; i < paths.n; i++) {
		const struct call_write *c = &f->a->call_writes.v[i];

		if (!paths.v[i]->above || reaches_down(c, d))
			PUSH(f->all, (struct candidate){ .call_write = c,
							 .path = paths.v[i] });
	}
	free(paths.v);
}

struct share candidate_share(struct finder *f, struct candidate *k, size_t line)
{
	if (!k->hits) {
		struct buf fingerprint = { 0 };

		fingerprint_get(f->r->store, k->call_write->fingerprint,
				&fingerprint);
		k->hits = query_probe(&f->d->query, buf_span(&fingerprint));
		k->tiny =
			fingerprint_count(buf_span(&fingerprint)) <= TINY_TEXT;
		buf_release(&fingerprint);
	}
	return query_share(&f->d->query, f->d->query.lines.v[line], k->hits);
}

bool candidate_has_part(const struct candidate *k, struct share share)
{
	return share.phrases || (k->tiny && share.hits);
}

bool call_writes_are_rivals(const struct call_write *a,
			    const struct call_write *b)
{
	return a->session != b->session &&
	       (a->call != b->call || a->started != b->started);
}

void candidate_choose(struct finder *f, struct candidate *k)
{
	k->chosen = true;
	if (!f->a->last || k->call_write->started >= f->a->last->started)
		f->a->last = k->call_write;
}
