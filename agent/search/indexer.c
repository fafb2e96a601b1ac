/*
 * A lookup reads a page of each segment, and a scan reads all that is in none.
 * So new fingerprints soon get a small segment, and a run of small ones is then
 * replaced by a large one. Each is made from the fingerprints themselves.
 */
#include "agent/search/indexer.h"

#include "scanner/base/clock.h"

/* A large segment has a quarter of the store, but must fit in memory. */
#define LARGE_MAX ((int64_t)(64 * MIB))
#define LARGE_SHARE 4
#define SMALL_SHARE 16

/* Work waits until no text has come for this long. */
#define QUIET SECOND

/* Texts expire every hour, but a segment is made again only this often. */
#define STALE_FOR DAY

/* Fingerprints with consecutive ids. */
struct id_run {
	int64_t first, last, bytes;
	bool indexed;
};

struct id_runs {
	struct id_run *v;
	size_t n, cap;
};

static int64_t large_size(int64_t bytes)
{
	return MAX(1, MIN(LARGE_MAX, bytes / LARGE_SHARE));
}

/* Makes a run of each segment's fingerprints, and of each one that has none. */
static void list_runs(struct store *s, const struct segments *live,
		      struct id_runs *out)
{
	struct fingerprint_sizes all = { 0 };
	size_t at = 0;

	fingerprint_sizes_get(s, &all);
	EACH (f, all) {
		const struct segment *seg;

		while (at < live->n && live->v[at].last < f->id)
			at++;
		seg = at < live->n && live->v[at].first <= f->id ? &live->v[at]
								 : NULL;
		if (!seg)
			PUSH(*out,
			     (struct id_run){ f->id, f->id, f->bytes, false });
		else if (out->n && out->v[out->n - 1].first == seg->first)
			out->v[out->n - 1].bytes += f->bytes;
		else
			PUSH(*out, (struct id_run){ seg->first, seg->last,
						    f->bytes, true });
	}
	free(all.v);
}

/*
 * Finds adjacent runs that have from `least` to about `most` bytes, and no
 * segment of `keep` bytes or more. The result's `first` is 0 if there are none.
 */
static struct id_run find_range(const struct id_runs *runs, int64_t least,
				int64_t most, int64_t keep)
{
	struct id_run range = { 0 };

	EACH (r, *runs) {
		bool kept = r->indexed && r->bytes >= keep;

		if (range.bytes >= (kept ? least : most))
			break;
		if (kept) {
			range = (struct id_run){ 0 };
			continue;
		}
		range.first = range.first ? range.first : r->first;
		range.last = r->last;
		range.bytes += r->bytes;
	}
	return range.bytes >= least ? range : (struct id_run){ 0 };
}

static bool begin_segment(struct indexer *x, struct store *s,
			  const struct segments *live)
{
	int64_t large = large_size(x->bytes);
	struct id_runs runs = { 0 };
	struct id_run range;

	list_runs(s, live, &runs);
	range = find_range(&runs, large, large, large / 2);
	if (!range.first)
		range = find_range(&runs, MAX(1, large / SMALL_SHARE), large,
				   0);
	if (range.first)
		segment_begin(&x->writer, s, range.first, range.last,
			      range.bytes);
	free(runs.v);
	return x->writer.segment.id;
}

/* Returns false if there was nothing to do. */
static bool take_step(struct indexer *x, struct store *s, int64_t above)
{
	struct segments all = { 0 };
	bool worked = false;

	if (x->writer.segment.id) {
		segment_step(&x->writer, s);
		return true;
	}
	segments_get(s, &all);
	for (size_t i = 0; i < all.n && !worked; i++) {
		const struct segment *seg = &all.v[i];

		/* A store whose size hovers about the limit keeps its index. */
		worked = !seg->live || x->bytes <= above / 2 ||
			 (seg->stale &&
			  llabs(clock_now() - seg->made) >= STALE_FOR);
		if (!seg->live)
			segment_sweep(s, seg->id);
		else if (worked)
			segment_retire(s, seg->id);
	}
	if (!worked && (all.n || x->bytes > above))
		worked = begin_segment(x, s, &all);
	free(all.v);
	return worked;
}

void indexer_release(struct indexer *x)
{
	segment_writer_release(&x->writer);
	*x = (struct indexer){ 0 };
}

/* A look lists every fingerprint, which is too much for each turn. */
static bool should_look(const struct indexer *x, int64_t size, int64_t above,
			int64_t now)
{
	return (size || x->looked_size || x->bytes > above) &&
	       (size != x->looked_size || now - x->looked >= HOUR ||
		llabs(x->bytes - x->looked_bytes) >
			large_size(x->bytes) / SMALL_SHARE / 4);
}

bool indexer_step(struct indexer *x, struct store *s, int64_t above,
		  enum indexer_pace pace)
{
	int64_t bytes = store_get(s, META_FINGERPRINT_BYTES);
	int64_t now = clock_steady(), size = segments_size(s);

	if (pace == INDEXER_WAIT || bytes != x->bytes)
		x->changed = now;
	x->bytes = bytes;
	if (pace == INDEXER_HURRY || should_look(x, size, above, now))
		x->done = false;
	/* With no index and no need of one, a look is not worth a wait. */
	if (pace == INDEXER_HURRY || (!size && bytes <= above))
		x->changed = now - QUIET;
	if (x->done || now < x->changed + QUIET)
		return x->done;
	x->done = !take_step(x, s, above);
	x->looked = now;
	x->looked_bytes = bytes;
	x->looked_size = size;
	return x->done;
}

int64_t indexer_due(const struct indexer *x)
{
	return x->done ? NEVER : x->changed + QUIET;
}
