/*
 * The evidence for following a model's text back to what that model had read.
 *
 * An agent is a keyed hash of a subagent's id, or 0 for a session's own. A key
 * is a keyed hash by which a text that was read finds its author, whichever of
 * the two is stored first.
 */
#ifndef STORE_RELAY_H
#define STORE_RELAY_H

#include "agent/store/session.h"

/* An agent's first reading of a source, once for each of the text's keys. */
struct source_intake {
	int64_t agent;
	int64_t key;  /* or 0 */
	char *author; /* as in an event; or NULL */
	struct transcript_position at;
};

struct intakes {
	struct source_intake *v;
	size_t n, cap;
};

/*
 * A source without intakes was read once, by the session's own agent, and has
 * no keys. This spells that intake out, as must be done before adding another.
 */
void intake_put_implied(struct store *s, int64_t source);
void intake_put(struct store *s, int64_t source,
		const struct source_intake *intake);
void intakes_get(struct store *s, int64_t source, struct intakes *out);
void intakes_release(struct intakes *list);

/* A session's own text, which one of its agents had before it. */
struct own_relay {
	int64_t agent;
	enum relay_kind kind;
	int64_t fingerprint;
	int64_t source; /* the file that holds it, or 0 */
	struct transcript_position at;
};

struct own_relays {
	struct own_relay *v;
	size_t n, cap;
};

void own_relay_put(struct store *s, int64_t session, const struct own_relay *t);

/* Oldest first. The caller frees `out->v`. */
void own_relays_get(struct store *s, int64_t session, struct own_relays *out);

/*
 * An agent wrote the text that has this key. The row lasts as long as the
 * transcript does, so it also finds an author whose evidence has expired.
 */
struct authored {
	char *harness, *session;
	int64_t agent;
	int64_t fingerprint; /* 0 if the text was too old to take in */
	struct transcript_position at;
};

struct authored_list {
	struct authored *v;
	size_t n, cap;
};

/* Returns whether the row is new, or has a new fingerprint. */
bool authored_put(struct store *s, int64_t key, const struct authored *a);

/* Adds the latest `limit` up to `time`, less those that `out` has. */
void authored_get(struct store *s, int64_t key, int64_t time, int64_t limit,
		  struct authored_list *out);
void authored_release(struct authored_list *list);

/* Drops the rows whose source, session, text or transcript is gone. */
void relays_prune(struct store *s);

/* Drops the keys of a text that is being forgotten. */
void relays_erase(struct store *s, int64_t fingerprint);

#endif
