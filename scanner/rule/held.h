/* Does a text, known only by its fingerprint, hold what makes lines a hit? */
#ifndef RULE_HELD_H
#define RULE_HELD_H

#include "scanner/rule/rulebook.h"
#include "scanner/text/hasher.h"

struct known_text {
	const struct hasher *hasher;
	struct span fingerprint;
};

/*
 * True if it has all of `text`, or else a part that the rule matches, and the
 * rest is plain words.
 */
bool text_holds_hit(const struct known_text *t, const struct rulebook *book,
		    const struct rule *r, struct span text);

#endif
