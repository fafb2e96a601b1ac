/* The words around a name that say what it is, by rules/routes.yaml. */
#ifndef REACH_KEYWORDS_H
#define REACH_KEYWORDS_H

#include "scanner/base/buf.h"
#include "scanner/base/table.h"

enum keyword {
	KEYWORD_SKILL = 1,
	KEYWORD_VERB = 2,
	KEYWORD_STRONG_VERB = 4,
	KEYWORD_FILLER = 8,
	KEYWORD_NEGATOR = 16,
	KEYWORD_OTHER_THING = 32,
	KEYWORD_HTTP_VERB = 64,
	KEYWORD_PERSON = 128,
	KEYWORD_ADDRESS = 256,
	KEYWORD_INVOKE = 512,
	KEYWORD_NAMING = 1024,
};

struct keywords {
	struct map words;
	/* Words for "skill" in scripts without spaces. */
	struct strings unspaced;
};

/* Release the result either way. */
int keywords_load(struct keywords *c, const char *user_dir);
void keywords_release(struct keywords *c);

/* The keywords of all the words in the text, as bits. */
unsigned keywords_in(const struct keywords *c, struct span text);

/*
 * Each takes the nearest word off the text and returns its keywords. At the end
 * of a clause it empties the text and returns 0.
 */
unsigned keywords_before(const struct keywords *c, struct span *text);
unsigned keywords_after(const struct keywords *c, struct span *text);

#endif
