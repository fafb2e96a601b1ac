/* Markdown's fenced code blocks. */
#ifndef TEXT_FENCE_H
#define TEXT_FENCE_H

#include "scanner/base/span.h"

/*
 * True if the line opens or closes a block. `open` starts empty, and within a
 * block borrows the fence that opened it.
 */
bool fence_pass(struct span *open, struct span line);

/* Is it the name of a Markdown file? */
bool fence_applies(const char *path);

#endif
