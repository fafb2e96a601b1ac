#include "agent/record/tie.h"

#include <unistd.h>

#include "agent/record/timing.h"
#include "agent/store/lapse.h"

/* When a session first and last read something before the write. */
struct reading_span {
	int64_t session, first, last;
};

/* The key under which a session has touches, as a path does. */
static int64_t key_of(const struct recorder *r, int64_t session)
{
	return recorder_hash(r, "session", KEY(session));
}

void tie_source_read(struct recorder *r, int64_t session, int64_t time)
{
	review_touches(r->store, key_of(r, session), time - CLOCK_TICK, NEVER);
}

static struct reading_span span_before(struct store *s, int64_t session,
				       int64_t time)
{
	struct reading_span span = { session, NEVER, 0 };
	struct sources sources = { 0 };

	sources_get(s, session, &sources);
	EACH (source, sources)
		if (source->at.time <= time) {
			span.first = MIN(span.first, source->at.time);
			span.last = MAX(span.last, source->at.time);
		}
	sources_release(&sources);
	return span;
}

/*
 * An agent that another started has both their variables, in no telling order.
 * The inner one began later and has been at work since. If no session fits
 * that, none is named.
 */
static int64_t innermost(struct store *s, const int64_t *sessions, size_t n,
			 int64_t time)
{
	struct reading_span newest = { 0 }, latest = { 0 };

	for (size_t i = 0; i < n; i++) {
		struct reading_span span = span_before(s, sessions[i], time);

		if (span.last && span.first > newest.first)
			newest = span;
		if (span.last > latest.last)
			latest = span;
	}
	return newest.session == latest.session ? newest.session : 0;
}

void tie_begin(struct recorder *r, const struct version *v, bool first)
{
	struct store *s = r->store;

	EACH (p, v->processes)
		EACH (name, p->sessions) {
			int64_t session = session_put(
				s, name->harness, name->session, v->written);

			touch_put(s, key_of(r, session), v->written, v->seq);
			/* Once, or what is recalled would ask for itself. */
			if (first && !attribution_seq(s, v->skill, v->number))
				recall_add(s, name->harness, name->session);
		}
}

static struct tie tie_of(struct recorder *r, const struct version *v,
			 const struct process *p)
{
	/* It is in no transcript, so time alone says what came before it. */
	struct tie tie = { .claim = { .id = INT64_MAX,
				      .at = { .transcript = -1,
					      .time = v->written + CLOCK_TICK },
				      .started = v->written,
				      .ended = v->written } };
	VEC(int64_t) named = { 0 };

	EACH (name, p->sessions) {
		int64_t session =
			session_find(r->store, name->harness, name->session);

		PUSH(named, session);
	}
	tie.claim.session = named.n == 1 ? named.v[0]
					 : innermost(r->store, named.v, named.n,
						     tie.claim.at.time);
	/* After a time with no look, some of the lines may be older. */
	tie.doubtful = named.n > 1 || p->deed == DEED_MKDIR ||
		       v->written - v->since > MINUTE;
	free(named.v);
	return tie;
}

static int by_value(const void *a, const void *b)
{
	return COMPARE(*(const size_t *)a, *(const size_t *)b);
}

static bool had_part(const struct process *p, size_t file)
{
	return p->all_files ||
	       (p->files.n &&
		bsearch(&file, p->files.v, p->files.n, sizeof(file), by_value));
}

/* It had gone, or was ending, before its environment could be read. */
static bool was_missed(const struct process *p)
{
	return !p->program && !p->sessions.n &&
	       (!p->name || p->uid == geteuid());
}

/*
 * The tie that all who had a part in a file agree on, if there is one. One that
 * was missed only casts doubt: in "cat >file" a shell may open the file, and be
 * seen, while cat writes and is gone.
 */
static struct line_author author_of(const struct ties *ties,
				    const struct processes *all, size_t file)
{
	struct line_author author = { 0 };

	for (size_t i = 0; i < all->n; i++) {
		const struct tie *tie = &ties->v[i];

		if (!had_part(&all->v[i], file))
			continue;
		if (was_missed(&all->v[i])) {
			author.doubtful = true;
			continue;
		}
		if (!tie->claim.session ||
		    (author.claim &&
		     author.claim->session != tie->claim.session))
			return (struct line_author){ 0 };
		author.claim = &tie->claim;
		author.doubtful |= tie->doubtful;
	}
	return author;
}

static void fill(struct authorship *a, const struct delta_file *f,
		 struct line_author author)
{
	for (size_t i = f->first; i < f->end; i++)
		if (a->lines[i].claim &&
		    a->lines[i].claim->session != author.claim->session)
			return;
	for (size_t i = f->first; i < f->end; i++)
		if (!a->lines[i].claim)
			a->lines[i] = author;
	if (!a->last)
		a->last = author.claim;
}

void tie_processes(struct ties *ties, struct authorship *a, struct recorder *r,
		   struct delta *d)
{
	const struct processes *all = &d->version.processes;
	const struct process *chief = processes_main(all);
	bool any = false;

	if (all->n > LEN(ties->v))
		return;
	for (size_t i = 0; i < all->n; i++) {
		ties->v[i] = tie_of(r, &d->version, &all->v[i]);
		any |= ties->v[i].claim.session != 0;
	}
	if (!any)
		return;
	if (!a->last && ties->v[chief - all->v].claim.session)
		a->last = &ties->v[chief - all->v].claim;
	if (!a->lines) {
		delta_read_lines(d, r);
		a->lines = xcalloc(d->lines.n, sizeof(*a->lines));
	}
	EACH (f, d->files) {
		struct line_author author = { 0 };

		if (f->file && !all->unlisted)
			author = author_of(ties, all,
					   (size_t)(f->file - d->after.tree.v));
		if (author.claim)
			fill(a, f, author);
	}
}
