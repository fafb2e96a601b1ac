/*
 * A fingerprint is a series of blocks, one for each piece of the text, so that
 * making one takes bounded memory. A block is:
 *
 *	4 bytes		the number of buckets, low byte first
 *	1 byte each	the number of values in each bucket
 *	2 bytes each	the values, bucket by bucket, in ascending order
 *
 * A hash's top 32 bits choose the bucket and its low 16 bits are the value.
 */
#include "scanner/text/fingerprint.h"

#include <endian.h>

#include "scanner/text/strip_markup.h"

#define PIECE MIB
#define PER_BUCKET 8

/* A bucket's capacity. One bucket in 10^10 overflows, and loses the rest. */
#define ROW 32

/* The values in a vector register. */
#define LANES ((size_t)8)

/* So many values are compared at once. Few buckets have more. */
#define WINDOW (2 * LANES)

struct block {
	size_t buckets, count;
	const unsigned char *sizes, *values;
	uint32_t *starts; /* of each bucket among the values, once indexed */
};

static size_t bucket_of(uint64_t hash, size_t buckets)
{
	return (hash >> 32) * buckets >> 32;
}

/*
 * A bucket that is being filled. Its values are sorted, because their order of
 * arrival would reveal the order of the words. They are signed, and unused
 * slots hold INT16_MAX, so that a compiler can insert with a few vector
 * instructions and no branch.
 */
struct bucket_row {
	uint16_t n;
	int16_t values[1 + ROW]; /* [0] is INT16_MIN, as a sentinel */
};

/* Inserts `value` in order, as far as that changes v[1] to v[LANES]. */
static inline void shift_in(int16_t *v, int16_t value)
{
	int16_t merged[LANES];

	for (size_t i = 0; i < LANES; i++) {
		int16_t raised = MAX(v[i], value);

		merged[i] = MIN(raised, v[i + 1]);
	}
	for (size_t i = 0; i < LANES; i++)
		v[i + 1] = merged[i];
}

static void insert(struct bucket_row *row, int16_t value)
{
	if (row->n++ >= WINDOW) {
		row->n = MIN(row->n, ROW);
		for (size_t at = ROW - LANES; at >= WINDOW; at -= LANES)
			shift_in(row->values + at, value);
	}
	shift_in(row->values + LANES, value);
	shift_in(row->values, value);
}

/* Writes all ROW slots, and returns how many of those bytes are in use. */
static size_t put_row(char *out, const struct bucket_row *row)
{
	uint16_t values[ROW];

#pragma GCC unroll 4
	for (size_t i = 0; i < ROW; i++)
		values[i] = htole16((uint16_t)(row->values[1 + i] - INT16_MIN));
	memcpy(out, values, sizeof(values));
	return row->n * sizeof(values[0]);
}

static void add_block(struct buf *out, const uint64_t *grams, size_t n)
{
	size_t buckets = (n + PER_BUCKET - 1) / PER_BUCKET;
	uint32_t header = htole32((uint32_t)buckets);
	struct bucket_row *rows = xmalloc(buckets * sizeof(*rows));
	struct bucket_row empty = { .values = { INT16_MIN } };
	char *sizes, *at;

	for (size_t i = 1; i <= ROW; i++)
		empty.values[i] = INT16_MAX;
	for (size_t b = 0; b < buckets; b++)
		rows[b] = empty;
	for (size_t i = 0; i < n; i++)
		insert(&rows[bucket_of(grams[i], buckets)],
		       (int16_t)((uint16_t)grams[i] + INT16_MIN));
	buf_add(out, KEY(header));
	sizes = buf_room(out, buckets + 2 * (n + ROW));
	at = sizes + buckets;
	for (size_t b = 0; b < buckets; b++) {
		sizes[b] = (char)rows[b].n;
		at += put_row(at, &rows[b]);
	}
	buf_resize(out, (size_t)(at - out->p));
	free(rows);
}

static size_t sum_of(const unsigned char *bytes, size_t n)
{
	size_t sum = 0;

	/* A fixed count lets a compiler use vector instructions. */
	for (; n >= 64; n -= 64, bytes += 64) {
		uint16_t part = 0;

		for (size_t i = 0; i < 64; i++)
			part += bytes[i];
		sum += part;
	}
	while (n--)
		sum += *bytes++;
	return sum;
}

static bool next_block(struct span *fingerprint, struct block *b)
{
	uint32_t header;

	if (fingerprint->n < sizeof(header))
		return false;
	memcpy(&header, fingerprint->p, sizeof(header));
	*fingerprint = span_skip(*fingerprint, sizeof(header));
	b->buckets = le32toh(header);
	if (!b->buckets || b->buckets > fingerprint->n)
		return false;
	b->sizes = (const unsigned char *)fingerprint->p;
	b->values = b->sizes + b->buckets;
	b->count = sum_of(b->sizes, b->buckets);
	if (b->buckets + 2 * b->count > fingerprint->n)
		return false;
	*fingerprint = span_skip(*fingerprint, b->buckets + 2 * b->count);
	return true;
}

static void index_block(struct block *b)
{
	const unsigned char *sizes = b->sizes;
	size_t buckets = b->buckets;
	uint32_t *starts = xmalloc(buckets * sizeof(*starts)), start = 0;

#pragma GCC unroll 4
	for (size_t i = 0; i < buckets; i++) {
		starts[i] = start;
		start += sizes[i];
	}
	b->starts = starts;
}

/* Is `value` among the first `n` values at `at`? Reads WINDOW values. */
static inline bool window_has(const unsigned char *at, size_t n, uint16_t value)
{
	static const int16_t ramp[2 * WINDOW] = { -1, -1, -1, -1, -1, -1,
						  -1, -1, -1, -1, -1, -1,
						  -1, -1, -1, -1 };
	const int16_t *counts = ramp + WINDOW - n;
	int16_t equal[LANES];
	uint64_t halves[2];

	for (size_t i = 0; i < LANES; i++) {
		uint16_t low, high;

		memcpy(&low, at + 2 * i, sizeof(low));
		memcpy(&high, at + 2 * (i + LANES), sizeof(high));
		equal[i] = (int16_t)((-(low == htole16(value)) & counts[i]) |
				     (-(high == htole16(value)) &
				      counts[i + LANES]));
	}
	memcpy(halves, equal, sizeof(halves));
	return halves[0] | halves[1];
}

static inline bool block_has(const struct block *b, uint64_t hash)
{
	size_t bucket = bucket_of(hash, b->buckets), n = b->sizes[bucket];
	size_t start = b->starts[bucket];
	const unsigned char *at = b->values + 2 * start;
	bool hit = false;

	if (n <= WINDOW && start + WINDOW <= b->count)
		return window_has(at, n, (uint16_t)hash);
	for (; n; n--, at += 2)
		hit |= (at[0] | at[1] << 8) == (uint16_t)hash;
	return hit;
}

static void probe_block(const struct block *b, const uint64_t *grams, size_t n,
			uint8_t *hits)
{
	for (size_t i = 0; i < n; i++, grams += GRAMS) {
		unsigned hit = 0;

#pragma GCC unroll 5
		for (enum gram kind = 0; kind < GRAMS; kind++)
			if (grams[kind])
				hit |= (unsigned)block_has(b, grams[kind])
				       << kind;
		hits[i] |= (uint8_t)hit;
	}
}

void fingerprint_probe(struct span fingerprint, const uint64_t *grams, size_t n,
		       uint8_t *hits)
{
	struct block b;

	memset(hits, 0, n);
	while (next_block(&fingerprint, &b)) {
		index_block(&b);
		probe_block(&b, grams, n, hits);
		free(b.starts);
	}
}

void fingerprint_index_init(struct fingerprint_index *index,
			    struct span fingerprint)
{
	struct block b;

	*index = (struct fingerprint_index){ 0 };
	while (next_block(&fingerprint, &b)) {
		index_block(&b);
		PUSH(index->blocks, b);
		index->count += b.count;
	}
}

void fingerprint_index_release(struct fingerprint_index *index)
{
	EACH (b, index->blocks)
		free(b->starts);
	free(index->blocks.v);
}

void fingerprint_index_probe(const struct fingerprint_index *index,
			     const uint64_t *grams, size_t n, uint8_t *hits)
{
	memset(hits, 0, n);
	EACH (b, index->blocks)
		probe_block(b, grams, n, hits);
}

#define VALUES ((size_t)UINT16_MAX + 1)

/* To merge a value costs about as much as so many probes. */
#define MERGE_COST 2

/* The merged values outgrow the cache, and are fetched so many probes ahead. */
#define AHEAD ((size_t)8)

struct set_member {
	struct fingerprint_index index;
	size_t id;
};

struct set_block {
	uint32_t buckets, member;
	const struct block *block;
};

/* Where a value is: its block, and the low bits of its bucket. */
struct set_place {
	uint16_t block, bucket;
};

static void unmerge(struct fingerprint_set *set)
{
	free(set->places);
	free(set->starts);
	set->places = NULL;
	set->starts = NULL;
	set->probed = 0;
}

void fingerprint_set_add(struct fingerprint_set *set, struct span fingerprint,
			 size_t id)
{
	struct set_member m = { .id = id };

	fingerprint_index_init(&m.index, fingerprint);
	EACH (b, m.index.blocks)
		PUSH(set->blocks,
		     (struct set_block){ (uint32_t)b->buckets,
					 (uint32_t)set->members.n, b });
	PUSH(set->members, m);
	set->count += m.index.count;
	unmerge(set);
}

void fingerprint_set_release(struct fingerprint_set *set)
{
	EACH (m, set->members)
		fingerprint_index_release(&m->index);
	free(set->members.v);
	free(set->blocks.v);
	unmerge(set);
}

static size_t value_at(const struct block *b, size_t i)
{
	return b->values[2 * i] | (size_t)b->values[2 * i + 1] << 8;
}

/* A counting sort, which fills each value's places from their end. */
static void merge(struct fingerprint_set *set)
{
	uint32_t *starts = xcalloc(VALUES + 1, sizeof(*starts));

	set->starts = starts;
	set->places = xmalloc(set->count * sizeof(*set->places));
	EACH (it, set->blocks)
		for (size_t i = 0; i < it->block->count; i++)
			starts[value_at(it->block, i)]++;
	for (size_t value = 1; value <= VALUES; value++)
		starts[value] += starts[value - 1];
	for (size_t n = 0; n < set->blocks.n; n++) {
		const struct block *b = set->blocks.v[n].block;

		for (size_t bucket = 0, i = 0; bucket < b->buckets; bucket++)
			for (size_t end = i + b->sizes[bucket]; i < end; i++)
				set->places[--starts[value_at(b, i)]] =
					(struct set_place){ (uint16_t)n,
							    (uint16_t)bucket };
	}
}

static void probe_merged(const struct fingerprint_set *set, uint64_t hash,
			 size_t gram, fingerprint_hit_fn *fn, void *context)
{
	const uint32_t *start = &set->starts[(uint16_t)hash];

	for (size_t i = start[0]; i < start[1]; i++) {
		const struct set_block *b =
			&set->blocks.v[set->places[i].block];
		const struct set_member *m = &set->members.v[b->member];

		if ((uint16_t)bucket_of(hash, b->buckets) ==
			    set->places[i].bucket &&
		    block_has(b->block, hash))
			fn(context, &m->index, m->id, gram);
	}
}

void fingerprint_set_probe(struct fingerprint_set *set, const uint64_t *grams,
			   size_t n, fingerprint_hit_fn *fn, void *context)
{
	set->probed += n * set->blocks.n;
	if (!set->starts && set->probed > MERGE_COST * (set->count + VALUES) &&
	    set->blocks.n <= VALUES && set->count <= UINT32_MAX)
		merge(set);
	for (size_t i = 0; set->starts && i < n; i++) {
		uint16_t far = (uint16_t)grams[MIN(i + 2 * AHEAD, n - 1)];
		uint16_t near = (uint16_t)grams[MIN(i + AHEAD, n - 1)];

		__builtin_prefetch(set->starts + far);
		__builtin_prefetch(set->places + set->starts[near]);
		probe_merged(set, grams[i], i, fn, context);
	}
	if (set->starts)
		return;
	EACH (b, set->blocks) {
		const struct set_member *m = &set->members.v[b->member];

		for (size_t i = 0; i < n; i++)
			if (block_has(b->block, grams[i]))
				fn(context, &m->index, m->id, i);
	}
}

/* Drops the hashes that `minus` has, and returns how many are left. */
static size_t subtract(uint64_t *grams, size_t n, struct span minus)
{
	struct block b;

	while (next_block(&minus, &b)) {
		size_t kept = 0;

		index_block(&b);
		for (size_t i = 0; i < n; i++)
			if (!block_has(&b, grams[i]))
				grams[kept++] = grams[i];
		free(b.starts);
		n = kept;
	}
	return n;
}

/* The next PIECE bytes at most, cut at the end of a line, or else of a word. */
static struct span next_piece(struct span text)
{
	const char *end;

	if (text.n <= PIECE)
		return text;
	end = memrchr(text.p + PIECE / 2, '\n', PIECE / 2);
	if (!end)
		end = memrchr(text.p + PIECE / 2, ' ', PIECE / 2);
	return span_take(text, end ? (size_t)(end - text.p) : PIECE);
}

void fingerprint_make(struct buf *out, const struct hasher *h, struct span text,
		      struct span minus)
{
	struct stripped stripped = { 0 };

	buf_resize(out, 0);
	strip_markup(&stripped, text);
	buf_addc(&stripped.text, '\0');
	buf_add(&stripped.text, buf_span(&stripped.asides));
	for (text = buf_span(&stripped.text); text.n;) {
		struct span piece = next_piece(text);
		size_t n;
		uint64_t *grams = words_unique_grams(piece, h, &n);

		n = subtract(grams, n, minus);
		if (n)
			add_block(out, grams, n);
		free(grams);
		text = span_skip(text, piece.n);
	}
	stripped_release(&stripped);
}

size_t fingerprint_count(struct span fingerprint)
{
	struct block b;
	size_t count = 0;

	while (next_block(&fingerprint, &b))
		count += b.count;
	return count;
}
