#include "agent/report/vouch.h"

#include "agent/store/fingerprint_key.h"
#include "agent/store/session.h"
#include "agent/transcript/stored_record.h"
#include "scanner/base/utf8.h"
#include "scanner/rule/held.h"
#include "scanner/text/fingerprint.h"

/*
 * A prompt may quote a line in order to forbid it, which only its text shows.
 * Replaces the fingerprint with that of the rest, unless the line is itself
 * such an order.
 */
static void drop_refusals(struct vouching *v, const struct source *prompt,
			  struct span line, struct buf *fingerprint)
{
	const struct excuse_rules *rules = &v->book->excuses;
	struct buf text = { 0 }, rest = { 0 };
	struct strings texts = { 0 };

	if (!excuse_strip_refusals(rules, line, &rest))
		stored_record_read(v->store, &v->profiles, prompt->at, &texts);
	EACH (part, texts) {
		utf8_repair(&text, span_of(*part));
		buf_adds(&text, "\n\n");
	}
	buf_resize(&rest, 0);
	if (excuse_strip_refusals(rules, buf_span(&text), &rest))
		fingerprint_make(fingerprint, &v->hasher, buf_span(&rest),
				 span_of(""));
	strings_release(&texts);
	buf_release(&rest);
	buf_release(&text);
}

static bool holds(struct vouching *v, const struct source *s,
		  const struct rule *r, struct span text)
{
	struct known_text known = { .hasher = &v->hasher };
	struct buf fingerprint = { 0 };
	bool held;

	fingerprint_get(v->store, s->fingerprint, &fingerprint);
	known.fingerprint = buf_span(&fingerprint);
	held = text_holds_hit(&known, v->book, r, text);
	if (held && s->place.kind == SOURCE_USER) {
		drop_refusals(v, s, text, &fingerprint);
		known.fingerprint = buf_span(&fingerprint);
		held = text_holds_hit(&known, v->book, r, text);
	}
	buf_release(&fingerprint);
	return held;
}

enum vouch source_vouches(struct vouching *v, const struct cited *source,
			  int64_t time, const struct rule *r, struct span text)
{
	const struct writer *w = &source->reader;
	enum vouch answer = VOUCH_EXPIRED;
	struct sources read = { 0 };

	if (!v->opened) {
		struct digest key = { 0 };

		v->keyed = fingerprint_key_read(v->store, &key);
		hasher_init(&v->hasher, &key);
		v->opened = true;
	}
	if (v->keyed && w->harness && w->session)
		sources_get(v->store,
			    session_find(v->store, w->harness, w->session),
			    &read);
	EACH (s, read) {
		/* A tool may put any text under the name of a trusted page. */
		bool claimed = s->place.claimed &&
			       !(source->claimed &&
				 input_eq(&s->place.through, &source->through));

		if (answer == VOUCH_YES || claimed ||
		    s->place.kind != source->kind ||
		    !str_eq(s->place.locator, source->locator) ||
		    s->at.time > MAX(time, source->time))
			continue;
		answer = holds(v, s, r, text) ? VOUCH_YES : VOUCH_NO;
	}
	sources_release(&read);
	return answer;
}

void vouching_release(struct vouching *v)
{
	profiles_release(&v->profiles);
	if (v->opened)
		hasher_release(&v->hasher);
}
