/* Guesses at what is a password or a token, so that it is not stored. */
#ifndef TEXT_SECRET_H
#define TEXT_SECRET_H

#include "scanner/base/span.h"

/* Fewer random characters than this are taken for an id, like a video's. */
#define SECRET_MIN 16

/* How issuers' tokens start, where no word or name would. Split at blanks. */
#define TOKEN_PREFIXES                                                      \
	"ghp_ gho_ ghs_ ghu_ github_pat_ glpat- sk-ant- sk-proj- sk-live- " \
	"sk-test- sk_live_ sk_test_ xoxb- xoxp- AKIA AIza eyJ"

/* Would a parameter or a variable of this name hold a secret? */
bool secret_named(struct span name);

/* Has it a UUID, a known token, or `min` characters that spell no words? */
bool secret_shaped(struct span text, size_t min);

#endif
