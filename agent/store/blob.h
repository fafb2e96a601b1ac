/* Content, compressed, under the SHA-256 of its plain bytes. */
#ifndef STORE_BLOB_H
#define STORE_BLOB_H

#include "agent/store/store.h"
#include "scanner/base/digest.h"

/* Storing what is there already mends it if it is damaged. */
void blob_put(struct store *s, const struct digest *hash, struct span content);
struct digest blob_add(struct store *s, struct span content);

/* Replaces `out`. NULL, or "missing" or "damaged" with `out` empty. */
const char *blob_read(struct store *s, const struct digest *hash,
		      struct buf *out);

/* The same, but it logs the fault and returns -1. */
int blob_get(struct store *s, const struct digest *hash, struct buf *out);

#endif
