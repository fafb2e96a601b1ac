/*
 * Tells in one pass which of many regular expressions could match a text, by
 * the literal words that each one needs.
 */
#ifndef TEXT_REGEX_FILTER_H
#define TEXT_REGEX_FILTER_H

#include "scanner/base/buf.h"

struct regex_filter;

struct regex_filter *regex_filter_new(void);
void regex_filter_free(struct regex_filter *f);

/*
 * `regex` is valid PCRE2 in extended mode. Returns false if it has no words to
 * go by, and so could match any text.
 */
bool regex_filter_add(struct regex_filter *f, const char *regex, size_t id);

/*
 * Calls `fn` once with the id of each regex that has its words in the text.
 * Only ASCII is folded: U+212A and U+017F, which a caseless regex takes for K
 * and s, must have been replaced, as undisguise() does.
 */
void regex_filter_run(struct regex_filter *f, struct span text,
		      void (*fn)(void *context, size_t id), void *context);

#endif
