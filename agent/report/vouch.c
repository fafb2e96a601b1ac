#include "agent/report/vouch.h"

#include "agent/store/fingerprint_key.h"
#include "agent/store/session.h"
#include "scanner/rule/held.h"

enum vouch source_vouches(struct vouching *v, const struct cited *source,
			  int64_t time, const struct rule *r, struct span text)
{
	const struct writer *w = &source->reader;
	enum vouch answer = VOUCH_EXPIRED;
	struct known_text known = { .hasher = &v->hasher };
	struct sources read = { 0 };
	struct buf fingerprint = { 0 };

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
		bool claimed = s->place.through.kind == SOURCE_TOOL &&
			       !input_eq(&s->place.through, &source->through);

		if (answer == VOUCH_YES || claimed ||
		    s->place.kind != source->kind ||
		    !str_eq(s->place.locator, source->locator) ||
		    s->at.time > MAX(time, source->time))
			continue;
		fingerprint_get(v->store, s->fingerprint, &fingerprint);
		known.fingerprint = buf_span(&fingerprint);
		answer = text_holds_hit(&known, v->book, r, text) ? VOUCH_YES
								  : VOUCH_NO;
	}
	buf_release(&fingerprint);
	sources_release(&read);
	return answer;
}

void vouching_release(struct vouching *v)
{
	if (v->opened)
		hasher_release(&v->hasher);
}
