/*
 * Decides whether a source holds a line. The lines are a query, each source is
 * known by its fingerprint, and the purpose picks the thresholds from the table
 * at the top of match.c.
 */
#ifndef MATCH_MATCH_H
#define MATCH_MATCH_H

#include "scanner/match/origin.h"
#include "scanner/match/query.h"
#include "scanner/source/action.h"

enum match_purpose {
	MATCH_SESSION,	/* added lines, in what their writer read */
	MATCH_CALL,	/* added lines, in the text of a tool call */
	MATCH_HIDDEN,	/* unexplained lines, in the whole store */
	MATCH_BULK,	/* as MATCH_HIDDEN, for a bulk installation */
	MATCH_SEARCH,	/* every stored version, in one source */
	MATCH_REVOKED,	/* a skill, in a revoked source */
	MATCH_LEFTOVER, /* a rebuilt skill, for a revoked source's anchors */
	MATCH_REPLAY,	/* linked lines, in what a replay wrote */
	MATCH_FORGET,	/* lines to be erased, in any fingerprint */
	MATCH_PURPOSES
};

enum match_method {
	BY_SCORE,  /* copies, anchors and rewording, weighed against chance */
	BY_SHARE,  /* the share of the line's grams; every link is strong */
	BY_ANCHOR, /* any anchor that is not weak */
};

/* A threshold of 0 does not apply. */
struct match_rule {
	enum match_method method;
	enum link weakest; /* the weakest link that is a match */
	size_t share;	   /* the percentage that BY_SHARE needs */
	size_t words;	   /* the words that a copy needs in one line */
	size_t wrapped;	   /* or the words that it needs in adjacent lines */

	/* match_lines() ignores the rest; its callers apply them. */
	size_t rare; /* a phrase counts if at most so many places have it */
	size_t rare_copy;	/* `rare`, for a phrase of a copied sentence */
	size_t identical_words; /* the words that a byte-identical line needs */
	/* The shared lines that a revoked skill's code needs. */
	size_t code_lines;
	size_t min_bytes; /* a shorter line is not looked for */
};

extern const struct match_rule match_rules[MATCH_PURPOSES];

/* What one source has of one query. */
struct match_source {
	uint8_t *hits; /* as from query_probe(); the caller frees them */
	size_t size;   /* as from fingerprint_count() */
	enum source_kind kind; /* match_source_of() takes it for a page */
	/* Readings of one page have the same place, and must be adjacent. */
	size_t place;
	bool excerpt; /* it was cut from a tool's answer */
};

struct match_source match_source_of(const struct query *q,
				    struct span fingerprint);

/* The most matches of one line. Text that more sources have identifies none. */
#define MATCHES_MAX 8

/* A copy of so many words is a sentence, which no two texts share by chance. */
#define SENTENCE_WORDS 8

struct match {
	size_t line, source;
	enum link link;
	int score;     /* the percentage of the line that is shared */
	bool sentence; /* a copy of SENTENCE_WORDS or more */
};

/* All zeros is empty. The caller frees `v`. */
struct matches {
	struct match *v;
	size_t n, cap;
	bool truncated; /* some line had more than MATCHES_MAX */
};

/* May this source be an origin of this line? */
typedef bool match_filter(void *context, size_t line, size_t source);

/*
 * Replaces `out` with the matches, in the order of the lines. `allowed` may be
 * NULL. A source is scored only on the lines in which it has a hit.
 */
void match_lines(struct matches *out, enum match_purpose purpose,
		 const struct query *q, const struct match_source *sources,
		 size_t n, match_filter *allowed, void *context);

#endif
