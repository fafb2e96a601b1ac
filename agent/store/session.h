/* What sessions have read, as fingerprints. */
#ifndef STORE_SESSION_H
#define STORE_SESSION_H

#include "agent/store/attribution.h"

/* Returns the session's number, and notes that it was active at `seen`. */
int64_t session_put(struct store *s, const char *harness, const char *name,
		    int64_t seen);

/* Its id, or 0. */
int64_t session_find(struct store *s, const char *harness, const char *name);

/* The session goes on from another of its harness, and has its sources. */
void session_set_parent(struct store *s, int64_t session, const char *parent);

/* A ledger's entries that name no session are in one whose name reads NULL. */
void session_get(struct store *s, int64_t session, struct writer *out);
int64_t session_count(struct store *s);

/* Is all the evidence from it still here that was when entry `seq` was made? */
bool session_is_whole(struct store *s, const struct writer *w, int64_t seq);

/*
 * Equal fingerprints get one number, and an empty one gets 0. Its age counts
 * from the latest `seen`.
 */
int64_t fingerprint_put(struct store *s, struct span fingerprint, int64_t seen);
void fingerprint_get(struct store *s, int64_t fingerprint, struct buf *out);

/* Where text came from, in the form that may be stored. Owns its strings. */
struct place {
	enum source_kind kind;
	char *locator;
	char *skill_file; /* the real path, if it may be part of a skill */
};

struct places {
	struct place *v;
	size_t n, cap;
};

void place_release(struct place *p);
void places_release(struct places *list);

/* A record of a transcript. */
struct position {
	int64_t transcript; /* 0 for the feed */
	int64_t offset, time;
};

struct source {
	int64_t id; /* ascends in the order of reading */
	struct place place;
	bool mixed; /* its text came in one result with other places' */
	int64_t fingerprint;
	struct position at;
};

struct sources {
	struct source *v;
	size_t n, cap;
};

/* The same text from the same place is kept once, with its first position. */
void source_put(struct store *s, int64_t session, const struct source *source);

/* By kind, locator and id, with those of the sessions that it goes on from. */
void sources_get(struct store *s, int64_t session, struct sources *out);
void source_get(struct store *s, int64_t id, struct sources *out);
void sources_release(struct sources *list);
int64_t source_count(struct store *s);

/* A call that awaits its result. `fingerprint` is of the text that it may echo.
 */
void call_put(struct store *s, int64_t session, int64_t call,
	      const struct places *shown, int64_t fingerprint);
bool call_get(struct store *s, int64_t session, int64_t call,
	      struct places *shown, int64_t *fingerprint);
void call_remove(struct store *s, int64_t session, int64_t call);

/* For the files of this folder: a list of places in one column. */
json_object *places_encode(const struct places *list);
void places_decode(struct places *list, struct span text);

#endif
