/* Which lines two texts share. */
#ifndef TEXT_DIFF_H
#define TEXT_DIFF_H

#include "scanner/base/buf.h"

/* The lines of a file, each with its line end. */
struct lines {
	struct span *v;
	size_t n, cap;
	struct buf converted; /* if the file was UTF-16 */
};

/* Borrows `bytes`. Returns false, and no lines, if they are not text. */
bool lines_init(struct lines *l, struct span bytes);
void lines_release(struct lines *l);

/* A line without its LF or CRLF. */
struct span line_text(struct span line);

#define DIFF_NONE SIZE_MAX

/*
 * Returns, for each line of `b`, the line of `a` that it is, or DIFF_NONE.
 * The pairs ascend. The edit is the shortest, unless it moves or repeats more
 * than 2,000 lines or the text is very repetitive: then all but the common
 * start and end is called one replaced block.
 */
size_t *diff_pair(const struct lines *a, const struct lines *b);

/* Adds the hunks of a unified diff, without the two file names. */
void diff_unified(struct buf *out, const struct lines *a,
		  const struct lines *b);

#endif
