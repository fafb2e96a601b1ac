/*
 * A sketch: the set of a text's lines, in 16 bits each. It tells which version
 * of a file a session saw, and gives no text back. It is unkeyed, so that it
 * outlasts the fingerprint key.
 */
#ifndef TEXT_SKETCH_H
#define TEXT_SKETCH_H

#include "scanner/base/buf.h"
#include "scanner/text/diff.h"

/* Replaces `out`. A text of very many lines gets an empty sketch. */
void sketch_make(struct buf *out, struct span text);

enum sketch_answer {
	SKETCH_LACKS,
	SKETCH_HAS,
	/* The line has no words, or a harness may change it in loading. */
	SKETCH_CANNOT_TELL,
};

enum sketch_answer sketch_probe(struct span sketch, struct span line);

/*
 * Is it a sketch of this file and of nothing else? The lines before `body` are
 * front matter, which a harness may leave out.
 */
bool sketch_fits(struct span sketch, const struct lines *file, size_t body);

#endif
