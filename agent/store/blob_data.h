/*
 * The stored bytes of a blob: a Zstandard frame, or a delta. A delta is a
 * header that names another blob, its base, and then a frame that was made with
 * the base's content as its prefix.
 */
#ifndef STORE_BLOB_DATA_H
#define STORE_BLOB_DATA_H

#include "agent/store/store.h"
#include "scanner/base/digest.h"

/* Larger content is neither a delta nor a base. */
#define DELTA_CONTENT_MAX (64 * MIB)

struct delta_header {
	struct digest base;
	uint8_t generation; /* edits since content that is stored whole */
};

/* Takes the header off `data`. Without one, returns false and sets zeros. */
bool delta_header_cut(struct span *data, struct delta_header *header);

/* Both replace `out`. */
void blob_data_pack(struct store *s, struct span content, struct buf *out);
void blob_data_pack_delta(struct store *s, struct span content,
			  const struct delta_header *header, struct span base,
			  struct buf *out);

/* Replaces `out`. `base` is empty unless the frame is that of a delta. */
bool blob_data_unpack(struct store *s, struct span frame, struct span base,
		      struct buf *out);

#endif
