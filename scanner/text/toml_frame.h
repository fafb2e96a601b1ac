/* Finds what a line of TOML must keep if the text in its strings is to go. */
#ifndef TEXT_TOML_FRAME_H
#define TEXT_TOML_FRAME_H

#include "scanner/base/buf.h"

/*
 * Takes the next line. `open` is the quote of the multi-line string that the
 * line starts in, or 0, and is updated. Sets `frame` to the line's key and
 * quotes, without a line end; or to nothing if the whole line can go.
 */
void toml_frame_next(char *open, struct span line, struct buf *frame);

#endif
