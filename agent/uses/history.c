#include "agent/uses/history.h"

#include <unistd.h>

#include "agent/store/status.h"
#include "scanner/base/path.h"

static void count_sessions(struct session_history *h, const struct uses *u)
{
	const char *session = NULL;

	EACH (a, u->activities) {
		struct harness_history *last =
			h->harnesses.n ? &h->harnesses.v[h->harnesses.n - 1]
				       : NULL;

		if (!last || !str_eq(last->harness, a->harness)) {
			PUSH(h->harnesses,
			     (struct harness_history){ xstrdup(a->harness),
						       a->first, 0 });
			last = &h->harnesses.v[h->harnesses.n - 1];
			session = NULL;
		}
		last->from = MIN(last->from, a->first);
		last->sessions += !str_eq(session, a->session);
		h->sessions += !str_eq(session, a->session);
		h->from = h->from ? MIN(h->from, a->first) : a->first;
		session = a->session;
	}
}

/* The folder of a kind of transcript may be a pattern. */
static bool is_transcript_place(const struct profile *p, const char *path)
{
	EACH (kind, p->transcripts) {
		char *start = kind->folder
				      ? path_match_start(kind->folder, path)
				      : NULL;
		bool below = start ||
			     (kind->folder && path_below(kind->folder, path));

		free(start);
		if (below)
			return true;
	}
	return false;
}

/* Without a home in its profile, the folder of its first root stands in. */
static bool is_installed(const struct profile *p)
{
	char *dir = p->home || p->roots.n
			    ? xstrdup(p->home ? p->home : p->roots.v[0])
			    : NULL;
	bool exists =
		dir && (p->home || path_up(dir)) && access(dir, F_OK) == 0;

	free(dir);
	return exists;
}

static void find_missing(struct session_history *h, struct store *s,
			 const struct profile *p,
			 const struct coverage_notes *notes)
{
	if (!p->transcripts.n && is_installed(p))
		PUSH(h->missing,
		     xformat("the sessions of %s cannot be read", p->name));
	if (status_is_blind(s, p->name))
		PUSH(h->missing,
		     xformat("the latest sessions of %s are in a form that "
			     "this release cannot read",
			     p->name));
	EACH (note, *notes)
		if (str_eq(note->cause, "unreadable") &&
		    is_transcript_place(p, note->path))
			PUSH(h->missing,
			     xformat("sessions of %s in '%s' could not be read",
				     p->name, note->path));
}

void session_history_get(struct session_history *h, const struct uses *u)
{
	struct store *s = u->timelines.store;
	struct coverage_notes notes = { 0 };

	*h = (struct session_history){ 0 };
	count_sessions(h, u);
	coverage_get(s, &notes);
	EACH (profile, u->profiles)
		find_missing(h, s, profile, &notes);
	if (store_get(s, META_UNREAD) || loads_await_rereading(s))
		strings_add(&h->missing, "some past sessions are still unread; "
					 "run 'skilltrail sync'");
	coverage_release(&notes);
}

void session_history_release(struct session_history *h)
{
	EACH (harness, h->harnesses)
		free(harness->harness);
	free(h->harnesses.v);
	strings_release(&h->missing);
	*h = (struct session_history){ 0 };
}

void session_history_encode(json_object *o, const struct session_history *h)
{
	json_object *array;

	json_set_time(o, "from", h->from);
	json_set_int(o, "sessions", h->sessions);
	array = json_set_array(o, "harnesses");
	EACH (harness, h->harnesses) {
		json_object *one = json_add_object(array);

		json_set_str(one, "harness", harness->harness);
		json_set_time(one, "from", harness->from);
		json_set_int(one, "sessions", harness->sessions);
	}
	json_set_strings(o, "missing", &h->missing);
}
