#include "agent/attribute/process_session.h"

#include <unistd.h>

#include "agent/attribute/timing.h"
#include "agent/store/unread.h"

/* When a session first and last read something before the write. */
struct reading_span {
	int64_t session, first, last;
};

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

void process_session_begin(struct recorder *r, const struct version *v,
			   bool first)
{
	struct store *s = r->store;

	EACH (p, v->processes)
		EACH (name, p->sessions) {
			int64_t session = session_put(
				s, name->harness, name->session, v->written);

			changed_path_put(s, recorder_session_key(r, session),
					 v->written, v->seq);
			/* Once, or what is recalled would ask for itself. */
			if (first && !attribution_seq(s, v->skill, v->number))
				backfill_add(s, name->harness, name->session);
		}
}

static struct process_session process_session_of(struct recorder *r,
						 const struct version *v,
						 const struct process *p)
{
	/* It is in no transcript, so time alone says what came before it. */
	struct process_session tie = {
		.call_write = { .id = INT64_MAX,
				.at = { .transcript = -1,
					.time = v->written + CLOCK_TICK },
				.started = v->written,
				.ended = v->written }
	};
	VEC(int64_t) named = { 0 };

	EACH (name, p->sessions) {
		int64_t session =
			session_find(r->store, name->harness, name->session);

		PUSH(named, session);
	}
	tie.call_write.session = named.n == 1
					 ? named.v[0]
					 : innermost(r->store, named.v, named.n,
						     tie.call_write.at.time);
	/* After a time with no look, some of the lines may be older. */
	tie.doubtful = named.n > 1 || p->fs_action == FS_ACTION_MKDIR ||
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
static struct line_author author_of(const struct process_sessions *ties,
				    const struct processes *all, size_t file)
{
	struct line_author author = { 0 };

	for (size_t i = 0; i < all->n; i++) {
		const struct process_session *tie = &ties->v[i];

		if (!had_part(&all->v[i], file))
			continue;
		if (was_missed(&all->v[i])) {
			author.doubtful = true;
			continue;
		}
		if (!tie->call_write.session ||
		    (author.call_write &&
		     author.call_write->session != tie->call_write.session))
			return (struct line_author){ 0 };
		author.call_write = &tie->call_write;
		author.doubtful |= tie->doubtful;
	}
	return author;
}

static void fill(struct authorship *a, const struct delta_file *f,
		 struct line_author author)
{
	for (size_t i = f->first; i < f->end; i++)
		if (a->lines[i].call_write &&
		    a->lines[i].call_write->session !=
			    author.call_write->session)
			return;
	for (size_t i = f->first; i < f->end; i++)
		if (!a->lines[i].call_write)
			a->lines[i] = author;
	if (!a->last)
		a->last = author.call_write;
}

void process_sessions_find(struct process_sessions *ties, struct authorship *a,
			   struct recorder *r, struct delta *d)
{
	const struct processes *all = &d->version.processes;
	const struct process *chief = processes_main(all);
	bool any = false;

	if (all->n > LEN(ties->v))
		return;
	for (size_t i = 0; i < all->n; i++) {
		ties->v[i] = process_session_of(r, &d->version, &all->v[i]);
		any |= ties->v[i].call_write.session != 0;
	}
	if (!any)
		return;
	if (!a->last && ties->v[chief - all->v].call_write.session)
		a->last = &ties->v[chief - all->v].call_write;
	if (!a->lines) {
		delta_read_lines(d, r);
		a->lines = xcalloc(d->lines.n, sizeof(*a->lines));
	}
	EACH (f, d->files) {
		struct line_author author = { 0 };

		if (f->file && !all->unlisted)
			author = author_of(ties, all,
					   (size_t)(f->file - d->after.tree.v));
		if (author.call_write)
			fill(a, f, author);
	}
}
