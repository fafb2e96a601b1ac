/* Finds where Markdown prose asks for a skill. */
#ifndef REACH_MENTION_H
#define REACH_MENTION_H

#include "scanner/base/buf.h"
#include "scanner/base/table.h"

/* The words that tell a skill's name from a look-alike: rules/routes.yaml. */
struct keywords {
	struct map words; /* from a word's hash to its classes, as bits */
	/* Words for "skill" in scripts without spaces. */
	struct strings unspaced;
};

/* Release the result either way. */
int keywords_load(struct keywords *keywords, const char *user_dir);
void keywords_release(struct keywords *keywords);

enum mention_kind {
	MENTION_NAME,
	MENTION_PATH,	 /* of a SKILL.md, or of a folder under skills/ */
	MENTION_UNKNOWN, /* marked up as a name, but no skill has it */
	MENTION_MISSING, /* plainly asked for as a skill, but none has the name
			  */
};

struct mention {
	enum mention_kind kind;
	struct span text; /* borrowed */
	size_t line;
	bool for_person;  /* the line tells a person to type the name */
	bool firm;	  /* it asks for the skill, and does not only name it */
	bool as_skill;	  /* it could not be of a script or a tool */
	uint64_t wording; /* a hash of the line's text */
};

/*
 * Spares a second reading of the same text, with the same keywords and calls. A
 * line is read again only if is_known() now says something else of its words.
 * All zeros is empty.
 */
struct mention_cache {
	struct table texts, words;
	unsigned round;
};

/* Call this whenever is_known() may begin to give other answers. */
void mention_cache_next_round(struct mention_cache *cache);
void mention_cache_release(struct mention_cache *cache);

/* What mentions_find() goes by, and where it reports each mention. */
struct mentions {
	const struct keywords *keywords;
	const struct strings *calls; /* as in struct profiles */
	bool (*is_known)(void *context, struct span name);
	void (*report)(void *context, const struct mention *m);
	void *context;
};

/* Lines before `first`, counted from 1, are passed over. */
void mentions_find(const struct mentions *m, struct span text, size_t first);
void mentions_find_cached(const struct mentions *m, struct mention_cache *cache,
			  struct span text, size_t first);

#endif
