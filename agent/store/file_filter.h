/*
 * The filters of text/gram_filter.h, by the hash of the file. Only present
 * content has one, and a file without one is simply read.
 */
#ifndef STORE_FILE_FILTER_H
#define STORE_FILE_FILTER_H

#include "agent/store/store.h"
#include "scanner/base/digest.h"

/* Does nothing if the content is not stored. An empty filter drops it. */
void file_filter_put(struct store *s, const struct digest *hash,
		     struct span filter);

/* Replaces `out`, which is empty if there is none. */
void file_filter_get(struct store *s, const struct digest *hash,
		     struct buf *out);

#endif
