/* The ids that git gives to the content of a file. */
#ifndef GIT_BLOB_ID_H
#define GIT_BLOB_ID_H

#include "scanner/base/json.h"

/*
 * Returns an array with the id of these bytes, in hexadecimal. If they have
 * CRLF, which a checkout may have made, it also has the id with LF instead.
 */
json_object *git_blob_ids(struct span content);

/* Adds the text with LF for each CRLF. */
void git_add_with_lf(struct buf *out, struct span text);

#endif
