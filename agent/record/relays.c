#include "agent/record/relays.h"

#include "agent/record/locator.h"
#include "agent/store/call_write.h"
#include "agent/store/relay.h"
#include "scanner/base/path.h"

/*
 * A text's keys are the least hashes of its lines, so a text that holds another
 * shares a key with it. The reader's has more keys, as it may be the longer.
 * They are chosen by the fixed hash, so that every machine chooses alike, and
 * only then keyed.
 */
#define KEYS_WRITTEN 4
#define KEYS_READ 8
#define KEY_LINE_MIN 24

struct keys {
	int64_t v[KEYS_READ];
	size_t n;
};

int64_t relay_agent(const struct recorder *r, const char *id)
{
	return id ? recorder_hash(r, "agent", span_of(id)) : 0;
}

static int64_t key_of(const struct recorder *r, const char *label,
		      const char *harness, const char *session)
{
	char *name = xformat("%s %s", harness, session);
	int64_t key = recorder_hash(r, label, span_of(name));

	free(name);
	return key;
}

int64_t relay_session_key(const struct recorder *r, const char *harness,
			  const char *session)
{
	return key_of(r, "author", harness, session);
}

int64_t relay_children_key(const struct recorder *r, const char *harness,
			   const char *session)
{
	return key_of(r, "children", harness, session);
}

static struct keys text_keys(const struct recorder *r, struct span text,
			     size_t limit)
{
	struct keys keys = { 0 };
	struct span line;

	while (span_line(&text, &line)) {
		size_t at = 0;
		int64_t key;

		if ((line = span_trim(line)).n < KEY_LINE_MIN)
			continue;
		key = (int64_t)hasher_fixed(line);
		while (at < keys.n && keys.v[at] < key)
			at++;
		if (at == limit || (at < keys.n && keys.v[at] == key))
			continue;
		keys.n = MIN(keys.n + 1, limit);
		memmove(keys.v + at + 1, keys.v + at,
			(keys.n - at - 1) * sizeof(key));
		keys.v[at] = key;
	}
	for (size_t i = 0; i < keys.n; i++)
		keys.v[i] = recorder_hash(r, "line", KEY(keys.v[i]));
	return keys;
}

/* 0 unless the place may be notes. A hidden locator has no telling name. */
static int64_t notes_key(const struct recorder *r, const struct place *p)
{
	if (p->kind != SOURCE_FILE || p->skill_file ||
	    (p->locator[0] == '/' &&
	     !ignore_prose(&r->ignore, path_base(p->locator))))
		return 0;
	return recorder_hash(r, "notes", span_of(p->locator));
}

static void put_authored(const struct ingest *in, int64_t key,
			 int64_t fingerprint)
{
	const struct recorder *r = in->recorder;
	struct authored a = { (char *)in->harness, in->session_name,
			      relay_agent(r, in->event->agent), fingerprint,
			      in->at };

	if (authored_put(r->store, key, &a))
		review_changed_paths(r->store, key, in->at.time, NEVER);
}

/* Returns the text's fingerprint. */
static int64_t put_text(const struct ingest *in, struct span text, bool too_old)
{
	struct keys keys = text_keys(in->recorder, text, KEYS_WRITTEN);
	int64_t fingerprint = too_old ? 0 : ingest_fingerprint(in, text, 0);

	for (size_t i = 0; i < keys.n; i++)
		put_authored(in, keys.v[i], fingerprint);
	return fingerprint;
}

/* A command's text has each of its words on a line. */
static bool runs_harness(const struct recorder *r, const struct action *a)
{
	struct span text = buf_span(&a->text), word;

	while (span_line(&text, &word)) {
		word = span_trim(word);
		if (span_has(word, "/"))
			word = span_skip(word, span_find_last(word, "/") + 1);
		EACH (program, r->profiles.programs)
			if (span_is(word, *program))
				return true;
	}
	return false;
}

static void note_call(const struct ingest *in, const struct action *a,
		      bool too_old)
{
	const struct recorder *r = in->recorder;
	struct span text = buf_span(&a->text);
	int64_t fingerprint = 0;
	bool stored = a->subagent || (a->sources.n && runs_harness(r, a));

	if (stored)
		fingerprint = put_text(in, text, too_old);
	EACH (t, a->targets) {
		struct place p;
		char *real;

		if (!t->literal || t->textless ||
		    !ignore_prose(&r->ignore, path_base(t->path)))
			continue;
		real = real_paths_resolve(in->real_paths, t->path);
		p = place_of_real(r, &(struct input){ SOURCE_FILE, t->path },
				  real);
		free(real);
		if (!p.skill_file) {
			if (!stored)
				fingerprint = put_text(in, text, too_old);
			stored = true;
			put_authored(in, notes_key(r, &p), fingerprint);
		}
		place_release(&p);
	}
}

void relays_review_readers(const struct ingest *in)
{
	review_changed_paths(
		in->recorder->store,
		relay_session_key(in->recorder, in->harness, in->session_name),
		in->at.time, NEVER);
}

static void put_own_relay(const struct ingest *in, struct own_relay t)
{
	t.agent = relay_agent(in->recorder, in->event->agent);
	t.at = in->at;
	own_relay_put(in->recorder->store, in->session, &t);
	review_session(in->recorder->store, in->session, in->at.time);
}

/* Lists a file that holds only the model's text, as a source with none. */
static int64_t put_file(const struct ingest *in, const struct input *file)
{
	struct store *s = in->recorder->store;
	struct source source = { .at = in->at };
	int64_t id;

	if (!file->locator)
		return 0;
	source.place = place_of(in->recorder, file);
	source_put(s, in->session, &source);
	id = source_find(s, in->session, &source);
	place_release(&source.place);
	return id;
}

void relays_note_author(struct ingest *in, const struct event *e,
			bool writes_item, bool too_old)
{
	const struct recorder *r = in->recorder;
	int64_t fingerprint = 0;

	if (!in->at.transcript || e->copied || e->background)
		return;
	if (e->type == EVENT_CALL) {
		note_call(in, e->action, too_old);
		if (e->agent && writes_item)
			put_authored(in,
				     recorder_hash(r, "call", span_of(e->call)),
				     0);
	} else if (e->type == EVENT_RELAY) {
		if (e->relay == RELAY_PLAN || e->relay == RELAY_MESSAGE)
			fingerprint = put_text(in, e->text, too_old);
		else if (!too_old)
			fingerprint = ingest_fingerprint(in, e->text, 0);
		if (fingerprint && e->relay != RELAY_MESSAGE)
			put_own_relay(in, (struct own_relay){
						  .kind = e->relay,
						  .fingerprint = fingerprint,
						  .source = put_file(
							  in, &e->source) });
		if (e->relay == RELAY_TASK && e->parent)
			put_authored(
				in,
				relay_children_key(r, in->harness, e->parent),
				0);
	}
	if (too_old && !in->unread)
		relays_review_readers(in);
}

void relays_note_source(struct ingest *in, const struct source *source,
			struct span text, int64_t echo)
{
	const struct recorder *r = in->recorder;
	const struct place *p = &source->place;
	struct keys keys = { .v = { notes_key(r, p) } };
	struct source_intake intake = { .agent = relay_agent(r,
							     in->event->agent),
					.author = (char *)in->event->author,
					.at = in->at };
	bool is_own = echo && keys.v[0];
	int64_t id = source->id;
	bool is_new;

	/* Notes with nothing but the model's text are still listed. */
	if (is_own && !source->fingerprint)
		id = source_put(r->store, in->session, source);
	is_new = id;
	if (!is_new && !(id = source_find(r->store, in->session, source)))
		return;
	if (is_own)
		put_own_relay(in, (struct own_relay){ .kind = RELAY_NOTES,
						      .fingerprint = echo,
						      .source = id });
	if (p->kind == SOURCE_USER ||
	    (p->kind == SOURCE_AGENT && !intake.author))
		keys = text_keys(r, text, KEYS_READ);
	if (!is_new)
		intake_put_implied(r->store, id);
	else if (!keys.v[0] && !intake.agent && !intake.author)
		return;
	for (size_t i = 0; i < MAX(keys.n, 1); i++) {
		intake.key = keys.v[i];
		intake_put(r->store, id, &intake);
	}
}
