/*
 * The filters of text/gram_filter.h, by the hash of the file. They are meant
 * for present content, and a file without one is simply read.
 */
#ifndef STORE_FILE_FILTER_H
#define STORE_FILE_FILTER_H

#include "agent/store/store.h"
#include "scanner/base/digest.h"
#include "scanner/base/table.h"

/* Does nothing if the content is not stored. An empty filter drops it. */
void file_filter_put(struct store *s, const struct digest *hash,
		     struct span filter);

/* Replaces `out`, which is empty if there is none or it is damaged. */
void file_filter_get(struct store *s, const struct digest *hash,
		     struct buf *out);

/*
 * A pass goes down through the skills, and makes the filters that their latest
 * versions lack. This is the next skill's number, or 0 if no pass is under way.
 */
int64_t file_filters_due(struct store *s);
void file_filters_set_due(struct store *s, int64_t skill);

/* Each begins a pass, having dropped all filters or all but those of a set. */
void file_filters_reset(struct store *s);
void file_filters_keep(struct store *s, const struct table *hashes);

#endif
