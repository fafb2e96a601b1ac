/* Guesses what is a password or a token, so that it is not stored. */
#ifndef TEXT_SECRET_H
#define TEXT_SECRET_H

#include "scanner/base/span.h"

/* Fewer random characters than this are taken for an id, like a video's. */
#define SECRET_MIN 16

/* Space-separated prefixes of API tokens, which no word or name starts with. */
#define TOKEN_PREFIXES                                                      \
	"ghp_ gho_ ghs_ ghu_ github_pat_ glpat- sk-ant- sk-proj- sk-live- " \
	"sk-test- sk_live_ sk_test_ xoxb- xoxp- AKIA AIza eyJ"

/* The length of the prefix that starts `s`, if `s` is long enough; or 0. */
size_t secret_token_prefix(struct span s, const char *prefixes);

/* Would a parameter or a variable of this name hold a secret? */
bool secret_named(struct span name);

/* Has the text a UUID, a known token, or `min` random characters? */
bool secret_shaped(struct span text, size_t min);

#endif
