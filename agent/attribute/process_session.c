#include "agent/attribute/process_session.h"

#include <unistd.h>

#include "agent/store/transcript.h"

/*
 * An agent that another started has both their variables, in no known order.
 * The inner one began reading later, and was also the last to read before
 * `time`. Returns 0 if no session fits that.
 */
static int64_t innermost(struct store *s, const int64_t *sessions, size_t n,
			 int64_t time)
{
	int64_t newest = 0, newest_time = 0, latest = 0, latest_time = 0;

	for (size_t i = 0; i < n; i++) {
		struct sources sources = { 0 };
		int64_t first = NEVER, last = 0;

		sources_get(s, sessions[i], &sources);
		EACH (source, sources)
			if (source->at.time <= time) {
				first = MIN(first, source->at.time);
				last = MAX(last, source->at.time);
			}
		sources_release(&sources);
		if (last && first > newest_time) {
			newest = sessions[i];
			newest_time = first;
		}
		if (last > latest_time) {
			latest = sessions[i];
			latest_time = last;
		}
	}
	return newest == latest ? newest : 0;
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
			/* Only once, as a backfill queues a new review. */
			if (first && !attribution_seq(s, v->skill, v->number))
				reread_request(s, name->harness, name->session);
		}
}

static struct process_session process_session_of(struct recorder *r,
						 const struct version *v,
						 const struct process *p)
{
	/* The write is in no transcript, so only its time can order it. */
	struct process_session session = {
		.write = { .id = INT64_MAX,
			   .at = { .transcript = -1,
				   .time = v->written + CLOCK_TICK },
			   .started = v->written,
			   .ended = v->written }
	};
	VEC(int64_t) named = { 0 };

	if (str_eq(p->name, "git"))
		session.write.flags = CALL_WRITE_CHECKOUT;
	EACH (name, p->sessions)
		PUSH(named,
		     session_find(r->store, name->harness, name->session));
	session.write.session = named.n == 1
					? named.v[0]
					: innermost(r->store, named.v, named.n,
						    session.write.at.time);
	/* After a long time without a scan, some of the lines may be older. */
	session.doubtful = named.n > 1 || p->fs_action == FS_ACTION_MKDIR ||
			   v->written - v->since > MINUTE;
	free(named.v);
	return session;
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

/*
 * The session that all the processes with a part in a file agree on, if any. A
 * process that ended before its environment could be read only casts doubt: in
 * "cat >file" a shell may open the file, and be seen, while cat writes and is
 * gone.
 */
static struct line_author author_of(const struct process_sessions *ps,
				    const struct processes *all, size_t file)
{
	struct line_author author = { 0 };

	for (size_t i = 0; i < all->n; i++) {
		const struct process_session *session = &ps->v[i];
		const struct process *p = &all->v[i];

		if (!had_part(p, file))
			continue;
		if (!p->program && !p->sessions.n &&
		    (!p->name || p->uid == geteuid())) {
			author.doubtful = true;
			continue;
		}
		if (!session->write.session ||
		    (author.call_write &&
		     author.call_write->session != session->write.session))
			return (struct line_author){ 0 };
		author.call_write = &session->write;
		author.doubtful |= session->doubtful;
	}
	return author;
}

void process_sessions_find(struct process_sessions *ps, struct authorship *a,
			   struct recorder *r, struct delta *d)
{
	const struct processes *all = &d->version.processes;
	const struct process *main_process = processes_main(all);
	bool any = false;

	if (all->n > LEN(ps->v))
		return;
	for (size_t i = 0; i < all->n; i++) {
		ps->v[i] = process_session_of(r, &d->version, &all->v[i]);
		any |= ps->v[i].write.session != 0;
	}
	if (!any)
		return;
	if (!a->last && ps->v[main_process - all->v].write.session)
		a->last = &ps->v[main_process - all->v].write;
	authorship_read_lines(a, r, d);
	EACH (f, d->files) {
		struct line_author author = { 0 };

		if (f->file && !all->unlisted)
			author = author_of(ps, all,
					   (size_t)(f->file - d->after.tree.v));
		/* Leave a file alone if another session's call has a line. */
		for (size_t i = f->first; i < f->end && author.call_write; i++)
			if (a->lines[i].call_write &&
			    a->lines[i].call_write->session !=
				    author.call_write->session)
				author.call_write = NULL;
		for (size_t i = f->first; i < f->end && author.call_write; i++)
			if (!a->lines[i].call_write)
				a->lines[i] = author;
		if (!a->last)
			a->last = author.call_write;
	}
}
