#include "agent/attribute/relay_authors.h"

#include "agent/attribute/explained.h"
#include "agent/record/relays.h"
#include "agent/store/load.h"
#include "agent/store/transcript.h"

/* Of the writes that have one key, so many of the latest are considered. */
#define WRITES_MAX 16

/* So many sessions may have written a text that does not tell its author. */
#define PREDECESSORS_MAX 3

static void session_evidence_free(void *value)
{
	struct session_evidence *s = value;

	sources_release(&s->sources);
	free(s->own.v);
	free(s);
}

static void intakes_free(void *value)
{
	intakes_release(value);
	free(value);
}

void relay_evidence_release(struct relay_evidence *e)
{
	table_release(&e->sessions, session_evidence_free);
	table_release(&e->intakes, intakes_free);
	table_release(&e->awaited, NULL);
}

const struct session_evidence *evidence_of_session(struct relay_evidence *e,
						   int64_t session)
{
	struct session_evidence *s = table_get(&e->sessions, KEY(session));

	if (!s) {
		s = xcalloc(1, sizeof(*s));
		sources_get(e->r->store, session, &s->sources);
		own_relays_get(e->r->store, session, &s->own);
		table_put(&e->sessions, KEY(session), s);
	}
	return s;
}

static const struct intakes *intakes_of(struct relay_evidence *e,
					const struct source *s)
{
	struct intakes *list = table_get(&e->intakes, KEY(s->id));

	if (!list) {
		list = xcalloc(1, sizeof(*list));
		intakes_get(e->r->store, s->id, list);
		/* See intake_put_implied(). */
		if (!list->n)
			PUSH(*list, (struct source_intake){ .at = s->at });
		table_put(&e->intakes, KEY(s->id), list);
	}
	return list;
}

bool position_precedes(struct transcript_position a,
		       struct transcript_position b)
{
	if (a.transcript && a.transcript == b.transcript)
		return a.offset < b.offset;
	return a.time <= b.time;
}

struct author author_of_call(struct relay_evidence *e,
			     const struct call_write *c)
{
	struct author a = { .session = c->session, .at = c->at };
	struct authored_list calls = { 0 };

	authored_get(e->r->store, c->call, c->at.time, WRITES_MAX, &calls);
	EACH (call, calls)
		if (call->at.transcript == c->at.transcript &&
		    call->at.offset == c->at.offset)
			a.agent = call->agent;
	authored_release(&calls);
	return a;
}

bool author_includes(const struct author *a, int64_t agent)
{
	return a->readers == READERS_ALL ||
	       (a->readers == READERS_AGENT) == (agent == a->agent);
}

bool author_had_read(struct relay_evidence *e, const struct author *a,
		     const struct source *s)
{
	if (a->readers == READERS_ALL)
		return position_precedes(s->at, a->at);
	EACH (intake, *intakes_of(e, s))
		if (author_includes(a, intake->agent) &&
		    position_precedes(intake->at, a->at))
			return true;
	return false;
}

/* Has the version reviewed again when evidence with the key arrives. */
static void await(struct relay_evidence *e, int64_t key)
{
	if (table_add(&e->awaited, KEY(key)))
		explained_await(e->r->explained, key, e->version);
}

/* Returns the session's number, or 0. */
static int64_t want_session(struct relay_evidence *e, const char *harness,
			    const char *name)
{
	int64_t key = relay_session_key(e->r, harness, name), request = ~key;

	await(e, key);
	if (unread_has(e->r->store, harness, name) &&
	    table_add(&e->awaited, KEY(request)))
		explained_reread(e->r->explained, request, e->version, harness,
				 name);
	return session_find(e->r->store, harness, name);
}

static int oldest_first(const void *pa, const void *pb)
{
	const struct authored *a = pa, *b = pb;

	if (a->at.time != b->at.time)
		return COMPARE(a->at.time, b->at.time);
	return COMPARE(a->at.offset, b->at.offset);
}

/* Adds the authors of the writes that share a key with the source. */
static void add_by_keys(struct relay_evidence *e, const struct source *s,
			struct authors *out)
{
	struct authored_list writes = { 0 };

	EACH (intake, *intakes_of(e, s))
		if (intake->key) {
			await(e, intake->key);
			authored_get(e->r->store, intake->key, s->at.time,
				     WRITES_MAX, &writes);
		}
	SORT(writes, oldest_first);
	EACH (w, writes) {
		int64_t session =
			position_precedes(w->at, s->at)
				? want_session(e, w->harness, w->session)
				: 0;

		if (session && w->fingerprint)
			PUSH(*out, (struct author){ session, w->agent,
						    w->agent ? READERS_AGENT
							     : READERS_ALL,
						    w->at, w->fingerprint });
	}
	authored_release(&writes);
}

/* Adds the subagents that are sessions of their own. */
static void add_children(struct relay_evidence *e, const struct writer *parent,
			 struct transcript_position at, struct authors *out)
{
	int64_t key =
		relay_children_key(e->r, parent->harness, parent->session);
	struct authored_list tasks = { 0 };

	await(e, key);
	authored_get(e->r->store, key, at.time, WRITES_MAX, &tasks);
	EACH (t, tasks) {
		struct author a = { want_session(e, t->harness, t->session),
				    t->agent, READERS_AGENT, .at = at };

		if (a.session)
			PUSH(*out, a);
	}
	authored_release(&tasks);
}

/* Adds the sessions that came just before the reader, in the same folder. */
static void add_predecessors(struct relay_evidence *e,
			     const struct writer *reader,
			     struct transcript_position at, struct authors *out)
{
	struct strings names = { 0 };

	activity_predecessors(e->r->store, reader->harness, reader->session,
			      at.time, PREDECESSORS_MAX, &names);
	for (size_t i = names.n; i--;) {
		struct author a = { want_session(e, reader->harness,
						 names.v[i]),
				    .readers = READERS_ALL, .at = at };

		if (a.session)
			PUSH(*out, a);
	}
	strings_release(&names);
}

void authors_of_source(struct relay_evidence *e, int64_t session,
		       const struct source *s, struct authors *out)
{
	const struct source_intake *first;
	struct author a = { .session = session, .at = s->at };
	struct writer reader;

	if (s->place.kind == SOURCE_USER || s->place.kind == SOURCE_FILE)
		add_by_keys(e, s, out);
	if (s->place.kind != SOURCE_AGENT || !s->at.transcript)
		return;
	first = intakes_of(e, s)->v;
	add_by_keys(e, s, out);
	session_get(e->r->store, session, &reader);
	if (str_eq(s->place.locator, LOCATOR_AGENT)) {
		a.readers = first->author ? READERS_AGENT : READERS_OTHERS;
		a.agent = first->author ? relay_agent(e->r, first->author)
					: first->agent;
		PUSH(*out, a);
		if (!first->author && reader.session)
			add_children(e, &reader, s->at, out);
	} else if (first->author) {
		if ((a.session =
			     want_session(e, reader.harness, first->author)))
			PUSH(*out, a);
	} else if (out->n) {
		/* A plan's later edits may share no key with it. */
		a.session = out->v[out->n - 1].session;
		PUSH(*out, a);
	} else if (reader.session) {
		add_predecessors(e, &reader, s->at, out);
	}
	writer_release(&reader);
}

void authors_of_own_relay(struct relay_evidence *e, int64_t session,
			  const struct own_relay *t, struct authors *out)
{
	struct author a = { session, t->agent, READERS_ALL, .at = t->at };

	if (t->kind == RELAY_TASK)
		a.readers = READERS_OTHERS;
	else if (t->agent)
		a.readers = READERS_AGENT;
	if (t->kind != RELAY_NOTES) {
		PUSH(*out, a);
		return;
	}
	EACH (s, evidence_of_session(e, session)->sources)
		if (s->id == t->source) {
			struct source reading = *s;

			reading.at = t->at;
			add_by_keys(e, &reading, out);
		}
}
