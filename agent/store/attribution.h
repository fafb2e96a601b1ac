/* The chain's attribution entries. For each version, the newest one counts. */
#ifndef STORE_ATTRIBUTION_H
#define STORE_ATTRIBUTION_H

#include "agent/store/chain.h"
#include "scanner/match/origin.h"
#include "scanner/source/action.h"

/* All NULL if it is unknown. A ledger may name an actor and no session. */
struct writer {
	char *harness, *session;
	bool recovered; /* from a transcript that is older than the record */
	/*
	 * From the harness's ledger, in its words; else NULL or empty. Our own
	 * writes have just an action, that of their operation.
	 */
	char *actor, *action;
	char *merged_into;
	struct strings merged_from;
};

struct cited {
	enum source_kind kind;
	char *locator;
	struct writer reader;
	int64_t time;
	char *transcript; /* NULL if it came by the feed */
	int64_t offset;	  /* of the record that holds the text */
	/* For a skill: which, and which file of its tree. */
	int64_t skill, version;
	size_t file;
};

#define LINE_UNKNOWN SIZE_MAX

/* Ties `count` lines of a file to one of the cited sources. */
struct citation {
	size_t file, line, count;
	size_t source;
	enum link link;
	enum evidence evidence;
	int score;
	size_t from; /* in a skill, where the first line is; or LINE_UNKNOWN */
	/* Found in the whole store, on this many rare phrases. */
	bool hidden;
	size_t rare;
};

/* The skill's line that a line of the citation is from, or LINE_UNKNOWN. */
size_t citation_from(const struct citation *c, size_t line);

/* Owns its strings. A source with no citation is one that the writer saw. */
struct attribution {
	struct writer writer;
	VEC(struct cited) sources;
	VEC(struct citation) citations; /* by file, then line */
	int64_t unlisted;		/* sources seen, but not among these */
	bool partial;			/* not every line was looked at */
	unsigned limits;		/* that were met */
};

/* Adds its fields to an object, as the chain and the commands have them. */
void writer_encode(json_object *o, const struct writer *w);
void writer_release(struct writer *w);
void cited_release(struct cited *c);
void attribution_release(struct attribution *a);

/* The body of its entry. */
json_object *attribution_encode(const struct attribution *a);
void attribution_decode(struct attribution *a, json_object *body);

/* Appends it, unless it says what the chain says already. */
void attribution_put(struct store *s, int64_t skill, int64_t version,
		     const struct attribution *a);

/* Without an entry, the writer is unknown and nothing is cited. */
void attribution_get(struct store *s, int64_t skill, int64_t version,
		     struct attribution *a);
void attribution_from_entry(struct attribution *a, const struct entry *e);
int64_t attribution_seq(struct store *s, int64_t skill, int64_t version);
void attribution_writer(struct store *s, int64_t skill, int64_t version,
			struct writer *w);

#endif
