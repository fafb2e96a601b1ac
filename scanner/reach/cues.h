/* The words around a name that say what it is, by rules/routes.yaml. */
#ifndef REACH_CUES_H
#define REACH_CUES_H

#include "scanner/base/buf.h"
#include "scanner/base/table.h"

enum cue {
	CUE_SKILL = 1,
	CUE_VERB = 2,
	CUE_STRONG_VERB = 4,
	CUE_FILLER = 8,
	CUE_NEGATOR = 16,
	CUE_OTHER_THING = 32,
	CUE_HTTP_VERB = 64,
	CUE_PERSON = 128,
	CUE_ADDRESS = 256,
	CUE_INVOKE = 512,
	CUE_NAMING = 1024,
};

struct cues {
	struct map words;
	/* Words for "skill" in scripts without spaces. */
	struct strings unspaced;
};

/* Release the result either way. */
int cues_load(struct cues *c, const char *user_dir);
void cues_release(struct cues *c);

/* Those of all the words in the text. */
unsigned cues_in(const struct cues *c, struct span text);

/*
 * Each takes the nearest word off the text and returns its cues. At the end of
 * a clause it empties the text and returns 0.
 */
unsigned cues_before(const struct cues *c, struct span *text);
unsigned cues_after(const struct cues *c, struct span *text);

#endif
