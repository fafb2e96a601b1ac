/* Which files are text, and what their text is. */
#ifndef TEXT_PLAIN_H
#define TEXT_PLAIN_H

#include "scanner/base/buf.h"

/*
 * Sets `text` to what a file's lines are cut from: its bytes, or for UTF-16
 * their conversion in `scratch`. False, with no text, if the file is binary.
 */
bool plain_text(struct span bytes, struct buf *scratch, struct span *text);

#endif
