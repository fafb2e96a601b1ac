/* Tells a skill's text files from its binary ones, and decodes UTF-16. */
#ifndef TEXT_PLAIN_H
#define TEXT_PLAIN_H

#include "scanner/base/buf.h"

/*
 * Sets `text` to the file's bytes, or for UTF-16 to their conversion in
 * `scratch`. Returns false, with an empty text, if the file is binary.
 */
bool plain_text(struct span bytes, struct buf *scratch, struct span *text);

/*
 * Returns a skill's file as an editor would show it: UTF-16 is converted in
 * `scratch`, and a byte order mark is dropped. Anything else is returned as it
 * is. Bytes that follow a UTF-16 mark but are plainly not UTF-16 are kept too,
 * less their NULs, since a shell would run them and an agent read them.
 */
struct span plain_decode(struct span bytes, struct buf *scratch);

/* Appends `text` with the encoding and the byte order mark of `model`. */
void plain_encode(struct buf *out, struct span text, struct span model);

#endif
