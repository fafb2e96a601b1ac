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
#include "scanner/text/print.h"

#include <endian.h>

#include "scanner/text/decode.h"

#define PIECE MIB
#define PER_BUCKET 8

struct block {
	size_t buckets, count;
	const unsigned char *sizes, *values;
};

static size_t bucket_of(uint64_t hash, size_t buckets)
{
	return (hash >> 32) * buckets >> 32;
}

/* Packs the distinct values other than 0 at the front, and counts them. */
static size_t distinct(uint64_t *grams, size_t n)
{
	size_t count = 0, cap = 16, kept = 0;
	uint64_t *seen;

	for (size_t i = 0; i < n; i++) {
		grams[count] = grams[i];
		count += grams[i] != 0;
	}
	while (cap < 2 * count)
		cap *= 2;
	seen = xcalloc(cap, sizeof(*seen));
	for (size_t i = 0; i < count; i++) {
		size_t at = grams[i] >> 20 & (cap - 1);

		while (seen[at] && seen[at] != grams[i])
			at = (at + 1) & (cap - 1);
		if (!seen[at])
			seen[at] = grams[kept++] = grams[i];
	}
	free(seen);
	return kept;
}

/*
 * Sorted, because the order of arrival would tell the order of the words. It
 * has no branch on the values, which are random and would defeat prediction.
 */
static void insert(uint16_t *bucket, size_t n, uint16_t value)
{
	for (size_t i = 0; i < n; i++) {
		uint16_t held = bucket[i];

		bucket[i] = MIN(held, value);
		value = MAX(held, value);
	}
	bucket[n] = value;
}

static void add_block(struct buf *out, const uint64_t *grams, size_t n)
{
	size_t buckets = (n + PER_BUCKET - 1) / PER_BUCKET, total = 0;
	uint32_t header = htole32((uint32_t)buckets);
	uint32_t *starts = xcalloc(buckets, sizeof(*starts));
	uint16_t *values = xcalloc(n, sizeof(*values));
	uint8_t *sizes = xcalloc(buckets, 1);

	for (size_t i = 0; i < n; i++)
		starts[bucket_of(grams[i], buckets)]++;
	for (size_t b = 0; b < buckets; b++) {
		size_t size = MIN(starts[b], UINT8_MAX);

		starts[b] = (uint32_t)total;
		total += size;
	}
	for (size_t i = 0; i < n; i++) {
		size_t b = bucket_of(grams[i], buckets);

		if (sizes[b] < UINT8_MAX)
			insert(values + starts[b], sizes[b]++,
			       (uint16_t)grams[i]);
	}
	for (size_t i = 0; i < total; i++)
		values[i] = htole16(values[i]);
	buf_add(out, KEY(header));
	buf_add(out, (struct span){ (const char *)sizes, buckets });
	buf_add(out, (struct span){ (const char *)values, 2 * total });
	free(starts);
	free(values);
	free(sizes);
}

static void subtract(uint64_t *grams, size_t n, struct span minus)
{
	uint8_t *hits = xmalloc(n);

	print_probe(minus, grams, n, hits);
	for (size_t i = 0; i < n; i++)
		for (int kind = 0; kind < GRAMS; kind++)
			if (hits[i] >> kind & 1)
				grams[i * GRAMS + kind] = 0;
	free(hits);
}

/* Ends a piece at the end of a line, or else of a word. */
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

void print_make(struct buf *out, const struct scheme *s, struct span text,
		struct span minus)
{
	struct decoded d = { 0 };
	struct words words = { 0 };

	buf_resize(out, 0);
	decode(&d, text);
	buf_addc(&d.text, '\0');
	buf_add(&d.text, buf_span(&d.asides));
	for (text = buf_span(&d.text); text.n; words.n = 0) {
		struct span piece = next_piece(text);
		uint64_t *grams;
		size_t n;

		words_add(&words, s, piece, 0);
		grams = words_grams(&words, s);
		if (minus.n)
			subtract(grams, words.n, minus);
		n = distinct(grams, words.n * GRAMS);
		if (n)
			add_block(out, grams, n);
		free(grams);
		text = span_skip(text, piece.n);
	}
	free(words.v);
	decoded_release(&d);
}

static bool next_block(struct span *print, struct block *b)
{
	uint32_t header;

	if (print->n < sizeof(header))
		return false;
	memcpy(&header, print->p, sizeof(header));
	*print = span_skip(*print, sizeof(header));
	b->buckets = le32toh(header);
	if (!b->buckets || b->buckets > print->n)
		return false;
	b->sizes = (const unsigned char *)print->p;
	b->values = b->sizes + b->buckets;
	b->count = 0;
	for (size_t i = 0; i < b->buckets; i++)
		b->count += b->sizes[i];
	if (b->buckets + 2 * b->count > print->n)
		return false;
	*print = span_skip(*print, b->buckets + 2 * b->count);
	return true;
}

static bool holds(const struct block *b, const uint32_t *starts, uint64_t hash)
{
	size_t bucket = bucket_of(hash, b->buckets);
	const unsigned char *at = b->values + 2 * (size_t)starts[bucket];
	bool found = false;

	for (size_t n = b->sizes[bucket]; n; n--, at += 2)
		found |= (at[0] | at[1] << 8) == (uint16_t)hash;
	return found;
}

void print_probe(struct span print, const uint64_t *grams, size_t n,
		 uint8_t *hits)
{
	struct block b;

	memset(hits, 0, n);
	while (next_block(&print, &b)) {
		uint32_t *starts = xcalloc(b.buckets, sizeof(*starts));

		for (size_t i = 1; i < b.buckets; i++)
			starts[i] = starts[i - 1] + b.sizes[i - 1];
		for (size_t i = 0; i < n * GRAMS; i++)
			if (grams[i] && holds(&b, starts, grams[i]))
				hits[i / GRAMS] |= 1 << i % GRAMS;
		free(starts);
	}
}

size_t print_count(struct span print)
{
	struct block b;
	size_t count = 0;

	while (next_block(&print, &b))
		count += b.count;
	return count;
}
