/* Finds where Markdown prose asks for a skill. */
#ifndef REACH_MENTION_H
#define REACH_MENTION_H

#include "scanner/reach/keywords.h"

enum mention_kind {
	MENTION_NAME,
	MENTION_PATH,	 /* of a SKILL.md, or of a folder under skills/ */
	MENTION_IMPORT,	 /* @path of any other file */
	MENTION_UNKNOWN, /* marked up as a name, but no skill's */
};

struct mention {
	enum mention_kind kind;
	struct span text; /* borrowed */
	size_t line;
	bool for_person; /* it tells someone to type it */
};

struct mentions {
	const struct keywords *keywords;
	bool (*is_known)(void *context, struct span name);
	void (*found)(void *context, const struct mention *m);
	void *context;
};

/* Lines before `first`, counted from 1, are passed over. */
void mentions_find(const struct mentions *m, struct span text, size_t first);

#endif
