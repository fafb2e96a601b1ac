/* Quotes the part of a line that matters, without its secrets. */
#ifndef TEXT_EXCERPT_H
#define TEXT_EXCERPT_H

#include "scanner/base/span.h"

/*
 * About `length` bytes of the text around offset `at`, with "..." for what is
 * left out. The caller frees the result.
 */
char *excerpt(struct span text, size_t at, size_t length);

#endif
