/*
 * Who wrote a relay, and what they had read by then. A relay is text that a
 * model wrote: a subagent's answer, a plan, a summary, or notes.
 */
#ifndef ATTRIBUTE_RELAY_AUTHORS_H
#define ATTRIBUTE_RELAY_AUTHORS_H

#include "agent/attribute/delta.h"
#include "agent/store/call_write.h"
#include "agent/store/relay.h"

/* Whose reading in a session counts, with respect to one agent. */
enum readers { READERS_ALL, READERS_AGENT, READERS_OTHERS };

/* An agent, at the moment when it wrote something. */
struct author {
	int64_t session; /* 0 if none of its evidence is there */
	int64_t agent;
	enum readers readers;
	struct transcript_position at;
	int64_t fingerprint; /* of what it wrote; 0 if it wrote all the relay */
};

struct authors {
	struct author *v;
	size_t n, cap;
};

/* What is known of one session. */
struct session_evidence {
	struct sources sources;
	struct own_relays own;
};

/* Evidence, read on demand. Start with the first two fields, and zeros. */
struct relay_evidence {
	struct recorder *r;
	const struct version *version; /* is reviewed again if more comes */
	struct table sessions;	       /* of struct session_evidence */
	struct table intakes;	       /* of struct intakes, by source */
	struct table awaited;	       /* keys */
};

void relay_evidence_release(struct relay_evidence *e);
const struct session_evidence *evidence_of_session(struct relay_evidence *e,
						   int64_t session);

bool position_precedes(struct transcript_position a,
		       struct transcript_position b);

/* The agent that made the call. */
struct author author_of_call(struct relay_evidence *e,
			     const struct call_write *c);

/* Does the agent's reading count for the author? */
bool author_includes(const struct author *a, int64_t agent);

/* Had the author read the source, which is one of its session's? */
bool author_had_read(struct relay_evidence *e, const struct author *a,
		     const struct source *s);

/*
 * Adds those who may have written a source of the session, oldest first. For
 * one whose evidence has expired, asks that it be read again.
 */
void authors_of_source(struct relay_evidence *e, int64_t session,
		       const struct source *s, struct authors *out);
void authors_of_own_relay(struct relay_evidence *e, int64_t session,
			  const struct own_relay *t, struct authors *out);

#endif
