/*
 * Decides whether a text holds a line. The lines are a query, each text is a
 * source that is known by its fingerprint, and the purpose picks the thresholds
 * from the table at the top of match.c.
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
	MATCH_BULK,	/* the same, for lines that came by the thousand */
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
	enum link weakest;
	size_t share;	/* percent, for BY_SHARE */
	size_t words;	/* that a copy needs in one line */
	size_t wrapped; /* or else in adjacent lines */

	/* The rest need more than one call has, so the callers apply them. */
	size_t rare;	  /* the most places that have a phrase that counts */
	size_t rare_copy; /* the same, for a phrase of a copied sentence */
	size_t same;	  /* words that a line needs if it is byte for byte */
	size_t code;	  /* lines that it takes in a revoked skill's code */
	size_t bytes;	  /* that a line needs to be looked for */
};

extern const struct match_rule match_rules[MATCH_PURPOSES];

/* What one text has of one query. */
struct match_source {
	uint8_t *hits; /* as from query_probe(); the caller frees them */
	size_t size;   /* as from fingerprint_count() */
	/* These two matter only among several sources. */
	enum source_kind kind;
	size_t place; /* readings of one page share it, and lie side by side */
};

struct match_source match_source_of(const struct query *q,
				    struct span fingerprint);

/* For one line. Text that more places have tells nothing about any of them. */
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
	bool cut; /* a line had more than MATCHES_MAX */
};

/* May this source be an origin of this line? */
typedef bool match_filter(void *context, size_t line, size_t source);

/*
 * Replaces `out` with the matches, in the order of the lines. `allowed` may be
 * NULL. The time is linear in the words times the sources.
 */
void match_lines(struct matches *out, enum match_purpose purpose,
		 const struct query *q, const struct match_source *sources,
		 size_t n, match_filter *allowed, void *context);

#endif
