/* Markdown's fenced code blocks. */
#ifndef TEXT_FENCE_H
#define TEXT_FENCE_H

#include "scanner/base/span.h"

#define FENCE_DEPTH_MAX 16

/* Follows a text from line to line, by CommonMark. Start from all zeros. */
struct fence {
	size_t n;  /* the length of the open fence; 0 outside a code block */
	char mark; /* what the open fence is made of */
	/* The indentation of each open list item, or 0 for a block quote. */
	size_t containers[FENCE_DEPTH_MAX], depth;
	bool in_paragraph;
};

/*
 * True if the line is a fence that opens or closes a block. A block also ends,
 * without a fence, where its list item or quotation does.
 */
bool fence_next(struct fence *f, struct span line);

/* Does the path name a Markdown file? */
bool fence_applies(const char *path);

#endif
