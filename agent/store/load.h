/*
 * What sessions loaded, and when and where they were active. Unlike the
 * evidence in session.h, these rows do not expire.
 *
 * A row names a path and not a version, since a transcript may be read before
 * the item is on record. See agent/uses for what they mean.
 */
#ifndef STORE_LOAD_H
#define STORE_LOAD_H

#include "agent/store/store.h"

/* These numbers are stored. */
enum load_way {
	LOAD_SKILL,    /* the harness put a skill's text in */
	LOAD_READ,     /* a file of the item was read */
	LOAD_COMMAND,  /* a command or a skill was called by name */
	LOAD_SUBAGENT, /* a subagent was started by name */
	LOAD_WAYS
};

const char *load_way_name(enum load_way way);

/* One or more equal loads, with no version on record in between. */
struct load {
	int64_t id;
	char *harness, *session;
	enum load_way way;
	/* A name; or the real path of a main file, or else of its folder. */
	char *subject;
	int64_t sketch; /* of the main file as the session saw it, or 0 */
	int64_t first, last;
	bool copied; /* the session is a fork, and took the load over */
	/* Of the first load: a hash of its record or 0, and its transcript. */
	int64_t record, transcript;
};

struct loads {
	struct load *v;
	size_t n, cap;
};

void load_put(struct store *s, const struct load *l);

/*
 * Of the rows for the same load as `l`, finds the last to start by `l->first`.
 * Each of these two sets no string in `out`, and is false if there is no row.
 */
bool load_find_earlier(struct store *s, const struct load *l, struct load *out);

/* Finds another session's row for the same record, that is not a copy. */
bool load_find_twin(struct store *s, const struct load *l, struct load *out);

void load_set_last(struct store *s, int64_t id, int64_t last);
void load_set_copied(struct store *s, int64_t id);

/* Oldest first. */
void loads_get(struct store *s, struct loads *out);
void loads_release(struct loads *list);

/* Returns its number, which equal sketches share. An empty one has 0. */
int64_t sketch_put(struct store *s, struct span sketch);
void sketch_get(struct store *s, int64_t sketch, struct buf *out);

/*
 * A load that awaits its call's result. `session` and `call` are hashes. Only
 * the way and the subject are kept.
 */
void pending_load_put(struct store *s, int64_t session, int64_t call,
		      const struct load *l, bool alone);
bool pending_loads_exist(struct store *s, int64_t session);

/* Removes the call's loads and adds them. True if the result has one source. */
bool pending_loads_take(struct store *s, int64_t session, int64_t call,
			struct loads *out);

/* Drops those that were stored before `time`. */
void pending_loads_expire(struct store *s, int64_t time);

/* A session's time in one folder. A string that is not known is empty. */
struct activity {
	char *harness, *session, *project;
	char *parent;	/* the session that it continues */
	char *folder;	/* of its transcript */
	int64_t forked; /* as in struct event */
	int64_t first, last;
};

struct activities {
	struct activity *v;
	size_t n, cap;
};

/* Widens the row, if there is one. NULL stands for an empty string. */
void activity_put(struct store *s, const struct activity *a);

/* By harness and session, and then oldest first. */
void activities_get(struct store *s, struct activities *out);

/*
 * Adds the names of the harness's other sessions that had been active in this
 * session's folders by `time`. The latest come first.
 */
void activity_predecessors(struct store *s, const char *harness,
			   const char *session, int64_t time, int64_t limit,
			   struct strings *out);
void activity_release(struct activity *a);
void activities_release(struct activities *list);

/* Are transcripts that a store of format 1 had read still to be read again? */
bool loads_await_rereading(struct store *s);

#endif
