/*
 * Undoes what happens to text between a page and a model: JSON escapes, HTML,
 * Markdown links and line numbers. Sources and skill lines go through the same
 * steps, so a wrong guess changes both alike.
 */
#ifndef TEXT_STRIP_MARKUP_H
#define TEXT_STRIP_MARKUP_H

#include "scanner/base/buf.h"

struct stripped {
	struct buf text;
	/*
	 * Link targets and attributes, each ended by a NUL. They would break
	 * the sentence around them, but an agent reads them all the same.
	 */
	struct buf asides;
	struct buf scratch[2];
};

/* Replaces the contents of `out`, which starts as all zeros. */
void strip_markup(struct stripped *out, struct span in);
void stripped_release(struct stripped *out);

#endif
