/*
 * Undoes what happens to text between a page and a model: JSON escapes, HTML,
 * Markdown links and line numbers. Sources and skill lines go through the same
 * steps, so a wrong guess changes both alike.
 */
#ifndef TEXT_DECODE_H
#define TEXT_DECODE_H

#include "scanner/base/buf.h"

struct decoded {
	struct buf text;
	/*
	 * Link targets and attributes, each ended by a NUL. They would break
	 * the sentence around them, but an agent reads them all the same.
	 */
	struct buf asides;
	struct buf scratch[2];
};

/* Replaces what `d` held. */
void decode(struct decoded *d, struct span in);
void decoded_release(struct decoded *d);

#endif
