/* Splits texts into lines, and finds the lines that two texts share. */
#ifndef TEXT_DIFF_H
#define TEXT_DIFF_H

#include "scanner/base/buf.h"

/* The lines of a file, each with its line end. */
struct lines {
	struct span *v;
	size_t n, cap;
	struct buf converted; /* holds the text, if the file was UTF-16 */
};

/* Borrows `bytes`. Returns false, and no lines, if they are not text. */
bool lines_init(struct lines *l, struct span bytes);
void lines_release(struct lines *l);

/* All the lines, as one text. */
struct span lines_text(const struct lines *l);

/* A line without its LF or CRLF. */
struct span line_text(struct span line);

/* Count a text's lines, and take its first or last `lines` lines. */
size_t text_lines(struct span text);
struct span text_head(struct span text, size_t lines);
struct span text_tail(struct span text, size_t lines);

/* `size` bytes of whole lines that both texts have, at offsets `a` and `b`. */
struct diff_run {
	size_t a, b, size;
};

/* The runs ascend. The last ends both texts, and may be empty. */
struct diff {
	struct diff_run *v;
	size_t n, cap;
	bool approximate; /* a shorter edit may exist */
};

/*
 * Takes a bounded amount of memory, and time that is linear in the texts. The
 * edit is the shortest, unless it spans more than 65,536 lines or moves more
 * than 2,000: then the texts are compared piece by piece.
 */
void diff_find(struct diff *d, struct span a, struct span b);
void diff_release(struct diff *d);

/*
 * A cursor over a diff's changes, which starts as all zeros. `before` and
 * `same` are the unchanged lines on each side of a change. Any span may be
 * empty.
 */
struct diff_walk {
	struct span before, removed, added, same;
	size_t next;
};

bool diff_next(struct diff_walk *w, const struct diff *d, struct span a,
	       struct span b);

#define DIFF_NONE SIZE_MAX

/* For each line of `b`, its line in `a` or DIFF_NONE. The caller frees them. */
size_t *diff_pair(const struct lines *a, const struct lines *b);

/*
 * Appends the hunks of a unified diff, without the two file names. Returns true
 * if a shorter diff may exist.
 */
bool diff_unified(struct buf *out, struct span a, struct span b);

#endif
