/* Which of a skill's files are text, and what their text is. */
#ifndef TEXT_PLAIN_H
#define TEXT_PLAIN_H

#include "scanner/base/buf.h"

/*
 * Sets `text` to what a file's lines are cut from: its bytes, or for UTF-16
 * their conversion in `scratch`. False, with no text, if the file is binary.
 */
bool plain_text(struct span bytes, struct buf *scratch, struct span *text);

/*
 * A skill's file as an editor would show it: UTF-16 is converted, by way of
 * `scratch`, and a byte order mark is dropped. Anything else is returned as it
 * is. So is, less its NULs, whatever follows a mark of UTF-16 but is plainly
 * not UTF-16: a shell would run that, and an agent read it.
 */
struct span plain_decode(struct span bytes, struct buf *scratch);

/* The way back: adds `text` in the encoding, and with the mark, of `model`. */
void plain_encode(struct buf *out, struct span text, struct span model);

#endif
