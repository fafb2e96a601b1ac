/*
 * An unrecorded version, laid over a reader's view of the store.
 *
 * While the overlay is attached, version_get() and blob_read() find the version
 * and its content, so it can be judged like any other. No other query sees it,
 * and nothing is written.
 */
#ifndef STORE_OVERLAY_H
#define STORE_OVERLAY_H

#include "agent/store/version.h"
#include "scanner/base/table.h"

/* All zeros is empty. */
struct overlay {
	struct version version;
	bool excerpt;	    /* its tree has only some of the files */
	struct table blobs; /* each a struct buf, by its hash */
};

void overlay_put(struct overlay *o, const struct digest *hash,
		 struct span content);
struct digest overlay_add(struct overlay *o, struct span content);
void overlay_release(struct overlay *o);

/*
 * Gives the attached overlay's version a tree and a line map. Its lines carry
 * over from the version `previous`, or else from `earlier`. Either may be 0.
 * `restoring` is as in struct linemap_diff.
 */
int overlay_set_files(struct overlay *o, struct store *s,
		      const struct hasher *hasher, const struct tree *tree,
		      int64_t earlier, bool restoring);

/* The store borrows the overlay until this is called with NULL. */
void overlay_attach(struct store *s, const struct overlay *o);

#endif
