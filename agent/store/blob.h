/* Content, compressed, under the SHA-256 of its plain bytes. */
#ifndef STORE_BLOB_H
#define STORE_BLOB_H

#include "agent/store/store.h"
#include "scanner/base/digest.h"

/* Storing what is there mends it if need be. What was forgotten stays so. */
void blob_put(struct store *s, const struct digest *hash, struct span content);
struct digest blob_add(struct store *s, struct span content);

bool blob_exists(struct store *s, const struct digest *hash);

/* Replaces `out`. NULL, or "missing", "damaged" or this with `out` empty. */
#define BLOB_FORGOTTEN "forgotten"
const char *blob_read(struct store *s, const struct digest *hash,
		      struct buf *out);

/* The same, but it logs the fault and returns -1. */
int blob_get(struct store *s, const struct digest *hash, struct buf *out);

/* Reads all that are stored, which is far quicker than asking for each. */
typedef void blob_fn(void *context, const struct digest *hash, bool sound);
void blobs_check(struct store *s, blob_fn *fn, void *context);

/* For code that may also be given content from elsewhere. */
typedef int content_fn(void *context, const struct digest *hash,
		       struct buf *out);
content_fn blob_load; /* blob_get(), with the store as its context */

#endif
