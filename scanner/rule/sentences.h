/* The sentences of a Markdown file that wrap over lines. */
#ifndef RULE_SENTENCES_H
#define RULE_SENTENCES_H

#include "scanner/rule/statements.h"

/*
 * Makes a statement of each such sentence, at the index of the one in `lines`
 * where it starts. The other statements are empty. If there is no such
 * sentence, `out` is all zeros.
 */
void sentences_init(struct statements *out, const struct statements *lines);

#endif
