/*
 * The buckets of all the fingerprints are numbered in one series. A list is a
 * byte k, and then the gaps between its buckets in a Rice code, low bit first:
 * gap >> k zeros, a one, and the k low bits of the gap.
 *
 * The directory has the id of each block's fingerprint in eight bytes, and its
 * number of buckets in four, low byte first. An absent text has no buckets.
 */
#include "scanner/text/postings.h"

#include <endian.h>

#include "scanner/base/table.h"

/* While a list is built, this gap has no posting at its end. */
#define SKIP UINT16_MAX

#define ENTRY_SIZE 12
#define BUCKETS_MAX ((uint32_t)1 << 30)
#define SHORTCUT_BITS 7

/* So many bits are there to be read at any bit of a byte. */
#define PEEK_BITS 56

struct posting_gaps {
	uint16_t *v;
	uint32_t n, cap, last;
};

struct posted_block {
	uint32_t first, end, text;
};

void postings_builder_init(struct postings_builder *b, size_t bytes)
{
	*b = (struct postings_builder){
		.lists = xcalloc(POSTING_LISTS, sizeof(*b->lists)),
		.room = 4 + bytes / sizeof(uint16_t) / POSTING_LISTS
	};
}

void postings_builder_release(struct postings_builder *b)
{
	for (size_t i = 0; b->lists && i < POSTING_LISTS; i++)
		free(b->lists[i].v);
	free(b->lists);
	buf_release(&b->directory);
	*b = (struct postings_builder){ 0 };
}

/* Lists are many and all about as long, so doubling them would waste much. */
static void add_gap(struct posting_gaps *list, uint16_t gap, size_t room)
{
	if (list->n == list->cap) {
		uint16_t *old = list->v;

		list->cap += list->cap ? list->cap / 4 : (uint32_t)room;
		list->v = xmalloc(list->cap * sizeof(*list->v));
		if (old)
			memcpy(list->v, old, list->n * sizeof(*list->v));
		free(old);
	}
	list->v[list->n++] = gap;
}

static void add_entry(struct postings_builder *b, int64_t id, size_t buckets)
{
	uint64_t stored_id = htole64((uint64_t)id);
	uint32_t stored_buckets = htole32((uint32_t)buckets);

	buf_add(&b->directory, KEY(stored_id));
	buf_add(&b->directory, KEY(stored_buckets));
}

static void add_buckets(struct postings_builder *b,
			const struct fingerprint_buckets *block)
{
	const unsigned char *value = block->values;

	for (size_t i = 0; i < block->n; i++, b->buckets++)
		for (size_t n = block->sizes[i]; n; n--, value += 2) {
			struct posting_gaps *list =
				&b->lists[value[0] | value[1] << 8];
			uint32_t gap = b->buckets - list->last;

			for (; gap >= SKIP; gap -= SKIP)
				add_gap(list, SKIP, b->room);
			add_gap(list, (uint16_t)gap, b->room);
			list->last = b->buckets;
		}
}

void postings_add(struct postings_builder *b, int64_t id,
		  struct span fingerprint)
{
	struct fingerprint_buckets block;

	while (fingerprint_next_buckets(&fingerprint, &block)) {
		add_entry(b, id, block.n);
		add_buckets(b, &block);
	}
	if (fingerprint.n)
		add_entry(b, id, 0);
}

static uint64_t peek(const unsigned char *bytes, size_t bit)
{
	uint64_t word;

	memcpy(&word, bytes + bit / 8, sizeof(word));
	return le64toh(word) >> bit % 8;
}

void postings_encode(const struct postings_builder *b, uint16_t list,
		     struct buf *out)
{
	const struct posting_gaps *gaps = &b->lists[list];
	uint64_t pending = 0; /* the bits of bytes[bit / 8] */
	size_t gap = 0, bit = 8, most;
	unsigned char *bytes;
	unsigned k = 0;

	buf_resize(out, 0);
	if (!gaps->n)
		return;
	while ((uint64_t)gaps->n << (k + 1) <= gaps->last)
		k++;
	most = 16 + ((size_t)gaps->n * (k + 1) + (gaps->last >> k)) / 8;
	bytes = memset(buf_room(out, most), 0, most);
	bytes[0] = (unsigned char)k;
	for (size_t i = 0; i < gaps->n; i++) {
		size_t start;
		uint64_t word;

		gap += gaps->v[i];
		if (gaps->v[i] == SKIP)
			continue;
		start = bit + (gap >> k);
		word = (start / 8 == bit / 8 ? pending : 0) |
		       ((gap & (((uint64_t)1 << k) - 1)) << 1 | 1) << start % 8;
		bit = start + 1 + k;
		pending = word >> (bit / 8 - start / 8) * 8;
		word = htole64(word);
		memcpy(bytes + start / 8, &word, sizeof(word));
		gap = 0;
	}
	buf_resize(out, (bit + 7) / 8);
}

bool postings_open(struct postings_directory *d, struct span bytes)
{
	*d = (struct postings_directory){ 0 };
	for (; bytes.n >= ENTRY_SIZE; bytes = span_skip(bytes, ENTRY_SIZE)) {
		uint32_t buckets;
		uint64_t id;

		memcpy(&id, bytes.p, sizeof(id));
		memcpy(&buckets, bytes.p + sizeof(id), sizeof(buckets));
		id = le64toh(id);
		buckets = le32toh(buckets);
		if (buckets > BUCKETS_MAX - d->buckets)
			return false;
		if (!d->texts.n || d->texts.v[d->texts.n - 1].id != (int64_t)id)
			PUSH(d->texts,
			     (struct posted_text){ .id = (int64_t)id });
		d->texts.v[d->texts.n - 1].absent |= !buckets;
		while (d->shortcuts.n << SHORTCUT_BITS < d->buckets + buckets)
			PUSH(d->shortcuts, (uint32_t)d->blocks.n);
		PUSH(d->blocks,
		     (struct posted_block){ d->buckets, d->buckets + buckets,
					    (uint32_t)d->texts.n - 1 });
		d->buckets += buckets;
	}
	return !bytes.n;
}

void postings_close(struct postings_directory *d)
{
	free(d->texts.v);
	free(d->blocks.v);
	free(d->shortcuts.v);
}

/* As peek(), with zeros past the end. */
static inline uint64_t peek_within(struct span list, size_t bit)
{
	unsigned char last[sizeof(uint64_t)] = { 0 };

	if (bit / 8 + sizeof(last) <= list.n)
		return peek((const unsigned char *)list.p, bit);
	if (bit / 8 < list.n)
		memcpy(last, list.p + bit / 8, list.n - bit / 8);
	return peek(last, bit % 8);
}

void postings_find(const struct postings_directory *d, struct span list,
		   uint64_t gram, postings_hit_fn *fn, void *context)
{
	unsigned k = list.n ? list.p[0] & 31 : 0;
	size_t found = SIZE_MAX;
	uint64_t bucket = 0;

	for (size_t bit = 8; bit < 8 * list.n;) {
		unsigned zeros = (unsigned)__builtin_ctzll(
			peek_within(list, bit) | (uint64_t)1 << PEEK_BITS);
		const struct posted_block *b;

		bucket += (uint64_t)zeros << k;
		bit += zeros;
		if (zeros == PEEK_BITS)
			continue;
		bucket += peek_within(list, bit + 1) & (((uint64_t)1 << k) - 1);
		bit += 1 + k;
		if (bucket >= d->buckets)
			break;
		b = &d->blocks.v[d->shortcuts.v[bucket >> SHORTCUT_BITS]];
		while (bucket >= b->end)
			b++;
		if (bucket - b->first ==
			    fingerprint_bucket(gram_fixed(gram),
					       b->end - b->first) &&
		    b->text != found)
			fn(context, found = b->text);
	}
}
