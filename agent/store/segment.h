/*
 * The phrase index. A segment has the postings of the sessions' fingerprints in
 * a range of ids. It only repeats what those say, so any may be dropped.
 */
#ifndef STORE_SEGMENT_H
#define STORE_SEGMENT_H

#include "agent/store/store.h"
#include "scanner/text/postings.h"

struct segment {
	int64_t id, first, last;
	int64_t made;
	bool live;  /* else it is being written or removed */
	bool stale; /* some of its fingerprints have expired */
};

struct segments {
	struct segment *v;
	size_t n, cap;
};

/* Lists them by `first`. The live ones do not overlap. */
void segments_get(struct store *s, struct segments *out);

/* The bytes that the live ones take. */
int64_t segments_size(struct store *s);

struct fingerprint_size {
	int64_t id, bytes;
};

struct fingerprint_sizes {
	struct fingerprint_size *v;
	size_t n, cap;
};

/* Lists the sessions' fingerprints by id. */
void fingerprint_sizes_get(struct store *s, struct fingerprint_sizes *out);

/* The secret order of a segment's lists. */
struct list_order {
	unsigned char rounds[4][256];
};

/* Writes a segment a little at a time, over many transactions. */
struct segment_writer {
	struct segment segment; /* its id is 0 when there is none */
	struct postings_builder postings;
	struct list_order order;
	int64_t next_id; /* of the fingerprint to be read */
	size_t next_list;
	struct buf row;
	int64_t row_id, size;
};

void segment_begin(struct segment_writer *w, struct store *s, int64_t first,
		   int64_t last, int64_t bytes);

/*
 * Reads or writes about a MiB. The last step makes the segment live in place of
 * those in its range, and releases `w`; so does one that finds it dropped.
 */
void segment_step(struct segment_writer *w, struct store *s);
void segment_writer_release(struct segment_writer *w);

/* Takes it out of use, for segment_sweep(). */
void segment_retire(struct store *s, int64_t id);

/* Removes about a MiB of a segment that is not live, and at last the rest. */
void segment_sweep(struct store *s, int64_t id);

/* Call this before fingerprints that were last seen before `time` go. */
void segments_expire(struct store *s, int64_t time);

/* Each removes at once all that might tell of fingerprints that are gone. */
void segments_reset(struct store *s);
void segments_drop_stale(struct store *s);
void segments_drop_holding(struct store *s, int64_t fingerprint);

struct segment_reader {
	struct store *store;
	int64_t id;
	struct list_order order;
	struct postings_directory directory;
	struct buf row, list;
};

/* False if it cannot be read. Close `r` even so. */
bool segment_open(struct segment_reader *r, struct store *s, int64_t id);
void segment_close(struct segment_reader *r);

/* As postings_find(). False if the gram's list is missing. */
bool segment_find(struct segment_reader *r, uint64_t gram, postings_hit_fn *fn,
		  void *context);

#endif
