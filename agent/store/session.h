/* The evidence: sessions, the sources that they read, and its expiry. */
#ifndef STORE_SESSION_H
#define STORE_SESSION_H

#include "agent/store/attribution.h"

/* Returns the session's number, and notes that it was active at `seen`. */
int64_t session_put(struct store *s, const char *harness, const char *name,
		    int64_t seen);

/* The session's number, or 0. */
int64_t session_find(struct store *s, const char *harness, const char *name);

/*
 * The session continues `parent`, of its harness, and shares its sources: all
 * of them, or unless `forked` is 0 those that it had read by that time.
 */
void session_set_parent(struct store *s, int64_t session, const char *parent,
			int64_t forked);

/* `session` is NULL for the ledger rows that name no session. */
void session_get(struct store *s, int64_t session, struct writer *out);
int64_t session_count(struct store *s);

/* Has none of the session's evidence expired since entry `seq` was made? */
bool session_is_complete(struct store *s, const struct writer *w, int64_t seq);

/*
 * Returns its number. Equal fingerprints share a number, and the empty one has
 * 0. A fingerprint expires by its latest `seen`.
 */
int64_t fingerprint_put(struct store *s, struct span fingerprint, int64_t seen);
void fingerprint_get(struct store *s, int64_t fingerprint, struct buf *out);

/* Where text came from, in the form that may be stored. Owns its strings. */
struct place {
	enum source_kind kind;
	char *locator;
	char *skill_file;     /* the real path, if it may be part of a skill */
	struct input through; /* the go-between, if its locator is not NULL */
	bool claimed;	      /* only that tool's answer names the place */
};

struct places {
	struct place *v;
	size_t n, cap;
};

void place_release(struct place *p);
void places_release(struct places *list);

/* Compares only kinds and locators. */
bool places_have(const struct places *list, const struct place *p);

/* Where a record is in its transcript, and the record's time. */
struct transcript_position {
	int64_t transcript; /* 0 for the feed */
	int64_t offset, time;
};

struct source {
	int64_t id; /* ascends in the order of reading */
	struct place place;
	bool mixed; /* one result held its text and other places' too */
	int64_t fingerprint;
	struct transcript_position at;
};

struct sources {
	struct source *v;
	size_t n, cap;
};

/*
 * The same text from the same place, by the same go-between, is kept once, with
 * its first position. Returns the id of a source that is new, and otherwise 0.
 */
int64_t source_put(struct store *s, int64_t session,
		   const struct source *source);

/* The id of a source that has been stored, or 0. */
int64_t source_find(struct store *s, int64_t session,
		    const struct source *source);

/* Adds a session's sources and its ancestors', by kind, locator and id. */
void sources_get(struct store *s, int64_t session, struct sources *out);
void source_get(struct store *s, int64_t id, struct sources *out);
void sources_release(struct sources *list);
int64_t source_count(struct store *s);

/* Visits each session's first reading of each place. `source` is borrowed. */
typedef void source_fn(void *context, const struct cited *source);
void sources_each(struct store *s, source_fn *fn, void *context);

struct outline;

/*
 * A call that awaits its result. `shown` is where the result will come from,
 * and `fingerprint` is of the text that the result may echo.
 */
void call_put(struct store *s, int64_t session, int64_t call,
	      const struct places *shown, const struct outline *outline,
	      int64_t fingerprint);
bool call_get(struct store *s, int64_t session, int64_t call,
	      struct places *shown, struct outline *outline,
	      int64_t *fingerprint);
void call_remove(struct store *s, int64_t session, int64_t call);

/*
 * Drops the evidence that was taken in before `time`, and notes it as unread
 * (see transcript.h). The origins that were found stay in the chain.
 */
void evidence_expire(struct store *s, int64_t time);

/* The earliest `time` for evidence_expire() that leaves `bytes` or fewer. */
int64_t evidence_cutoff(struct store *s, int64_t bytes);

/* Drops all evidence, and has every transcript read again from its start. */
void evidence_reset(struct store *s);

/*
 * For agent/store: SQL about a session `c` and its parent `p`. The column
 * `parent` holds a name, and for a fork a newline and the time.
 */
#define SESSION_PARENT_END "instr(c.parent || char(10), char(10))"
#define SESSION_IS_PARENT                         \
	"p.harness = c.harness AND p.id != c.id " \
	"AND p.name = substr(c.parent, 1, " SESSION_PARENT_END " - 1)"

/* For agent/store: a list of places, as the value of one column. */
json_object *places_encode(const struct places *list);
void places_decode(struct places *list, struct span text);
void places_from_json(struct places *list, json_object *o);

#endif
