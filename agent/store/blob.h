/* Blobs: compressed content, named by the SHA-256 of its plain bytes. */
#ifndef STORE_BLOB_H
#define STORE_BLOB_H

#include "agent/store/store.h"
#include "scanner/base/digest.h"

/*
 * All three repair a damaged copy, and none brings back a forgotten blob.
 * `earlier` is the blob of which the content is probably an edit, or NULL. It
 * need not exist, and only lets the content be stored as a delta.
 */
void blob_put(struct store *s, const struct digest *hash, struct span content,
	      const struct digest *earlier);
struct digest blob_add(struct store *s, struct span content);
struct digest blob_add_after(struct store *s, struct span content,
			     const struct digest *earlier);

/* Stores whole each other blob that is a delta of one of these. */
struct digests;
void blobs_detach(struct store *s, const struct digests *blobs);

bool blob_exists(struct store *s, const struct digest *hash);

enum blob_fault { BLOB_SOUND, BLOB_MISSING, BLOB_DAMAGED, BLOB_FORGOTTEN };
const char *blob_fault_name(enum blob_fault fault);

/* Replaces `out`. A fault leaves it empty, and is not raised as an error. */
enum blob_fault blob_read(struct store *s, const struct digest *hash,
			  struct buf *out);

/* As blob_read(), but a blob that cannot be had is an error. */
int blob_get(struct store *s, const struct digest *hash, struct buf *out);

/* Checks every blob in one scan, which is far quicker than a lookup each. */
typedef void blob_fn(void *context, const struct digest *hash, bool sound);
void blobs_check(struct store *s, blob_fn *fn, void *context);

/* A way to load content, for code that may get it from outside the store. */
typedef int content_fn(void *context, const struct digest *hash,
		       struct buf *out);
content_fn blob_load; /* blob_get(), with the store as its context */

#endif
