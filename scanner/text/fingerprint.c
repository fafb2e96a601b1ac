/*
 * A fingerprint is a series of blocks, one for each piece of the text, so that
 * making one takes bounded memory. A block is:
 *
 *	3 bytes		the number of buckets, low byte first
 *	1 byte		its form
 *	8 bytes		with ECHOED: for each gram that was left out, a bit that
 *			the gram chooses
 *	1 byte each	the number of values in each bucket
 *	2 bytes each	the values, bucket by bucket, in ascending order
 *
 * A gram's top bits choose the bucket and its low 16 bits are the value.
 *
 * A text can be made to overfill a bucket. Its block is then a LIST, which has
 * a count of grams for that of buckets, and four bytes for each gram, in order.
 *
 * A stored fingerprint is 31 bits of the key's id, the bit ENCRYPTED, and the
 * result of cipher_encrypt().
 */
#include "scanner/text/fingerprint.h"

#include <endian.h>

#include "scanner/text/strip_markup.h"

#define PIECE MIB
#define PER_BUCKET 8

/* A bucket's capacity. One bucket in 10^10 overflows by chance. */
#define ROW 32

/* The values in a vector register. */
#define LANES ((size_t)8)

/* So many values are compared at once. Few buckets have more. */
#define WINDOW (2 * LANES)

enum block_form { KEYED, BUCKETS, LIST };

/* The parts of a header. */
#define SIZE_MASK 0xffffffU
#define FORM_SHIFT 24
#define ECHOED (1U << 30)
#define ENCRYPTED (1U << 31)

struct block {
	enum block_form form;
	size_t buckets, count;
	uint64_t echoed;
	const unsigned char *sizes, *values;
	uint32_t *starts; /* of each bucket among the values, once indexed */
};

static uint64_t echo_bit(uint32_t fixed)
{
	return (uint64_t)1 << fixed % 64;
}

static uint32_t get32(const void *p)
{
	uint32_t n;

	memcpy(&n, p, sizeof(n));
	return le32toh(n);
}

static void add32(struct buf *out, uint32_t n)
{
	n = htole32(n);
	buf_add(out, KEY(n));
}

static void add_header(struct buf *out, enum block_form form, size_t size,
		       uint64_t echoed)
{
	add32(out, (uint32_t)size | (uint32_t)form << FORM_SHIFT |
			   (echoed ? ECHOED : 0));
	if (echoed) {
		add32(out, (uint32_t)echoed);
		add32(out, (uint32_t)(echoed >> 32));
	}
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

/* False if the row is full. */
static bool insert(struct bucket_row *row, int16_t value)
{
	if (row->n++ >= WINDOW) {
		if (row->n > ROW)
			return false;
		for (size_t at = ROW - LANES; at >= WINDOW; at -= LANES)
			shift_in(row->values + at, value);
	}
	shift_in(row->values + LANES, value);
	shift_in(row->values, value);
	return true;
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

static void add_rows(struct buf *out, const struct bucket_row *rows,
		     size_t buckets, size_t n)
{
	char *sizes = buf_room(out, buckets + 2 * (n + ROW));
	char *at = sizes + buckets;

	for (size_t b = 0; b < buckets; b++) {
		sizes[b] = (char)rows[b].n;
		at += put_row(at, &rows[b]);
	}
	buf_resize(out, (size_t)(at - out->p));
}

static int ascending(const void *a, const void *b)
{
	return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

static void add_block(struct buf *out, uint32_t *grams, size_t n,
		      uint64_t echoed)
{
	size_t buckets = n / PER_BUCKET + 1, done = 0;
	struct bucket_row *rows = xmalloc(buckets * sizeof(*rows));
	struct bucket_row empty = { .values = { INT16_MIN } };

	for (size_t i = 1; i <= ROW; i++)
		empty.values[i] = INT16_MAX;
	for (size_t b = 0; b < buckets; b++)
		rows[b] = empty;
	while (done < n &&
	       insert(&rows[fingerprint_bucket(grams[done], buckets)],
		      (int16_t)((uint16_t)grams[done] + INT16_MIN)))
		done++;
	if (done == n) {
		add_header(out, BUCKETS, buckets, echoed);
		add_rows(out, rows, buckets, n);
	} else {
		add_header(out, LIST, n, echoed);
		qsort(grams, n, sizeof(*grams), ascending);
		for (size_t i = 0; i < n; i++)
			add32(out, grams[i]);
	}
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

static bool take32(struct span *bytes, uint32_t *n)
{
	if (bytes->n < sizeof(*n))
		return false;
	*n = get32(bytes->p);
	*bytes = span_skip(*bytes, sizeof(*n));
	return true;
}

static bool next_block(struct span *fingerprint, struct block *b)
{
	uint32_t header, low = 0, high = 0, form;
	size_t size;

	if (!take32(fingerprint, &header) ||
	    ((header & ECHOED) &&
	     !(take32(fingerprint, &low) && take32(fingerprint, &high))))
		return false;
	form = (header & ~ECHOED) >> FORM_SHIFT;
	size = header & SIZE_MASK;
	if (form > LIST || !size || size > fingerprint->n)
		return false;
	/* Format 1 did not say what it left out. */
	*b = (struct block){
		.form = form,
		.buckets = form == LIST ? 0 : size,
		.echoed =
			form == KEYED ? UINT64_MAX : (uint64_t)high << 32 | low,
		.sizes = (const unsigned char *)fingerprint->p,
	};
	b->values = b->sizes + b->buckets;
	b->count = form == LIST ? size : sum_of(b->sizes, b->buckets);
	size = b->buckets + (form == LIST ? 4 : 2) * b->count;
	if (size > fingerprint->n)
		return false;
	*fingerprint = span_skip(*fingerprint, size);
	return true;
}

bool fingerprint_next_buckets(struct span *fingerprint,
			      struct fingerprint_buckets *out)
{
	struct span rest = *fingerprint;
	struct block b;

	if (!next_block(&rest, &b) || b.form != BUCKETS)
		return false;
	*out = (struct fingerprint_buckets){ b.buckets, b.sizes, b.values };
	*fingerprint = rest;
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

static inline bool bucket_has(const struct block *b, size_t bucket,
			      uint16_t value)
{
	size_t n = b->sizes[bucket], start = b->starts[bucket];
	const unsigned char *at = b->values + 2 * start;
	bool hit = false;

	if (n <= WINDOW && start + WINDOW <= b->count)
		return window_has(at, n, value);
	for (; n; n--, at += 2)
		hit |= (at[0] | at[1] << 8) == value;
	return hit;
}

/* Format 1 chose a bucket by 32 bits, of which a gram now has the top 16. */
static bool keyed_has(const struct block *b, uint64_t gram)
{
	uint32_t least = (uint32_t)(gram >> 48) << 16;
	size_t last = fingerprint_bucket(least | UINT16_MAX, b->buckets);

	for (size_t i = fingerprint_bucket(least, b->buckets); i <= last; i++)
		if (bucket_has(b, i, (uint16_t)gram))
			return true;
	return false;
}

static int against_stored(const void *fixed, const void *stored)
{
	return COMPARE(*(const uint32_t *)fixed, get32(stored));
}

static bool list_has(const struct block *b, uint32_t fixed)
{
	return bsearch(&fixed, b->values, b->count, sizeof(fixed),
		       against_stored);
}

static inline bool block_has(const struct block *b, uint64_t gram)
{
	uint32_t fixed = gram_fixed(gram);

	if (b->form == BUCKETS)
		return bucket_has(b, fingerprint_bucket(fixed, b->buckets),
				  (uint16_t)fixed);
	return b->form == KEYED ? keyed_has(b, gram) : list_has(b, fixed);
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
		index->echoed |= b.echoed;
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

/* The grams of a word that a text neither has nor may have left out. */
static unsigned lacking(const uint64_t *grams, unsigned hits, uint64_t echoed)
{
	unsigned lacks = 0;

	for (enum gram kind = 0; kind <= GRAM_PAIR; kind++)
		lacks |= (unsigned)(grams[kind] &&
				    !(echoed &
				      echo_bit(gram_fixed(grams[kind]))))
			 << kind;
	return lacks & ~hits;
}

/* What a text has of some words, before false hits are dropped. */
struct probed {
	const struct words *words;
	const uint64_t *grams;
	uint8_t *hits;
	uint64_t echoed;
};

/* Does the text lack a part of the phrase that ends at word `end`? */
static bool lacks_part(const struct probed *p, size_t end, enum gram kind)
{
	/* A pair has only its words' stems. The others have the very words. */
	unsigned parts = 1U << GRAM_STEM | (kind != GRAM_PAIR) << GRAM_EXACT;

	for (size_t i = words_gram_start(p->words, end, kind); i <= end; i++) {
		if (lacking(p->grams + i * GRAMS, p->hits[i], p->echoed) &
		    parts)
			return true;
		if (!(p->words->v[i].flags & WORD_EVERYDAY))
			parts |= 1U << GRAM_PAIR;
	}
	return false;
}

/* Goes by the hits of the words before `i`, so take the last word first. */
static void drop_false_hits(const struct probed *p, size_t i)
{
	unsigned kept = p->hits[i];

	for (unsigned rest = kept & ~(1U << GRAM_STEM); rest; rest &= rest - 1)
		if (lacks_part(p, i, __builtin_ctz(rest)))
			kept &= ~(rest & -rest);
	p->hits[i] = (uint8_t)kept;
}

void fingerprint_index_find(const struct fingerprint_index *index,
			    const struct words *w, const uint64_t *grams,
			    uint8_t *hits)
{
	struct probed p = { w, grams, hits, index->echoed };

	fingerprint_index_probe(index, grams, w->n, hits);
	for (size_t i = w->n; i--;)
		if (hits[i])
			drop_false_hits(&p, i);
}

void fingerprint_find(struct span fingerprint, const struct words *w,
		      const uint64_t *grams, uint8_t *hits)
{
	struct fingerprint_index index;

	fingerprint_index_init(&index, fingerprint);
	fingerprint_index_find(&index, w, grams, hits);
	fingerprint_index_release(&index);
}

#define VALUES ((size_t)UINT16_MAX + 1)

/* Fewer words are looked up in many fingerprints before a table pays. */
#define TABLE_WORDS 1000

void gram_table_init(struct gram_table *t, const struct words *w,
		     const uint64_t *grams)
{
	*t = (struct gram_table){ w, grams, NULL, NULL };
	if (w->n < TABLE_WORDS)
		return;
	t->starts = xcalloc(VALUES + 1, sizeof(*t->starts));
	for (size_t g = 0; g < w->n * GRAMS; g++)
		t->starts[(uint16_t)gram_fixed(grams[g])] += grams[g] != 0;
	for (size_t value = 1; value <= VALUES; value++)
		t->starts[value] += t->starts[value - 1];
	t->by_value = xcalloc(t->starts[VALUES], sizeof(*t->by_value));
	for (size_t g = 0; g < w->n * GRAMS; g++)
		if (grams[g])
			t->by_value[--t->starts[(uint16_t)gram_fixed(
				grams[g])]] = g;
}

void gram_table_release(struct gram_table *t)
{
	free(t->starts);
	free(t->by_value);
}

static size_t value_at(const struct block *b, size_t i)
{
	return b->values[2 * i] | (size_t)b->values[2 * i + 1] << 8;
}

static int descending(const void *a, const void *b)
{
	return COMPARE(*(const size_t *)b, *(const size_t *)a);
}

/* Looks up the block's values in the table. `hits` must be all zeros. */
static void find_by_values(const struct gram_table *t, const struct block *b,
			   uint8_t *hits)
{
	struct probed p = { t->words, t->grams, hits, b->echoed };
	VEC(size_t) found = { 0 };

	for (size_t i = 0, bucket = 0, end = 0; i < b->count; i++) {
		const size_t *start = &t->starts[value_at(b, i)];

		while (i == end)
			end += b->sizes[bucket++];
		for (size_t k = start[0]; k < start[1]; k++) {
			size_t g = t->by_value[k];

			if (fingerprint_bucket(gram_fixed(t->grams[g]),
					       b->buckets) != bucket - 1)
				continue;
			if (!hits[g / GRAMS])
				PUSH(found, g / GRAMS);
			hits[g / GRAMS] |= 1 << g % GRAMS;
		}
	}
	SORT(found, descending);
	EACH (word, found)
		drop_false_hits(&p, *word);
	free(found.v);
}

uint8_t *gram_table_find(const struct gram_table *t, struct span fingerprint)
{
	uint8_t *hits = xcalloc(t->words->n, 1);
	struct span rest = fingerprint;
	struct block b;

	if (t->starts && next_block(&rest, &b) && !rest.n &&
	    b.form == BUCKETS &&
	    b.count * (1 + t->starts[VALUES] / VALUES) < t->words->n)
		find_by_values(t, &b, hits);
	else
		fingerprint_find(fingerprint, t->words, t->grams, hits);
	return hits;
}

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
	EACH (b, m.index.blocks) {
		struct set_block added = { (uint32_t)b->buckets,
					   (uint32_t)set->members.n, b };

		if (b->form == BUCKETS)
			PUSH(set->blocks, added);
		else
			PUSH(set->others, added);
	}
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
	free(set->others.v);
	unmerge(set);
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
	uint32_t fixed = gram_fixed(hash);
	const uint32_t *start = &set->starts[(uint16_t)fixed];

	for (size_t i = start[0]; i < start[1]; i++) {
		const struct set_block *b =
			&set->blocks.v[set->places[i].block];
		const struct set_member *m = &set->members.v[b->member];

		if ((uint16_t)fingerprint_bucket(fixed, b->buckets) ==
			    set->places[i].bucket &&
		    block_has(b->block, hash))
			fn(context, &m->index, m->id, gram);
	}
}

static void probe_apart(const struct fingerprint_set *set,
			const struct set_block *b, const uint64_t *grams,
			size_t n, fingerprint_hit_fn *fn, void *context)
{
	const struct set_member *m = &set->members.v[b->member];

	for (size_t i = 0; i < n; i++)
		if (block_has(b->block, grams[i]))
			fn(context, &m->index, m->id, i);
}

void fingerprint_set_probe(struct fingerprint_set *set, const uint64_t *grams,
			   size_t n, fingerprint_hit_fn *fn, void *context)
{
	set->probed += n * set->blocks.n;
	if (!set->starts && set->probed > MERGE_COST * (set->count + VALUES) &&
	    set->blocks.n <= VALUES && set->count <= UINT32_MAX)
		merge(set);
	for (size_t i = 0; set->starts && i < n; i++) {
		uint16_t far =
			(uint16_t)gram_fixed(grams[MIN(i + 2 * AHEAD, n - 1)]);
		uint16_t near =
			(uint16_t)gram_fixed(grams[MIN(i + AHEAD, n - 1)]);

		__builtin_prefetch(set->starts + far);
		__builtin_prefetch(set->places + set->starts[near]);
		probe_merged(set, grams[i], i, fn, context);
	}
	for (size_t i = 0; !set->starts && i < set->blocks.n; i++)
		probe_apart(set, &set->blocks.v[i], grams, n, fn, context);
	EACH (b, set->others)
		probe_apart(set, b, grams, n, fn, context);
}

/* Drops the grams that `minus` has, and returns how many are left. */
static size_t subtract(uint32_t *grams, size_t n, struct span minus,
		       uint64_t *echoed)
{
	struct block b;

	while (next_block(&minus, &b) && b.form != KEYED) {
		size_t kept = 0;

		index_block(&b);
		for (size_t i = 0; i < n; i++)
			if (block_has(&b, (uint64_t)grams[i] << 16))
				*echoed |= echo_bit(grams[i]);
			else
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
		uint64_t echoed = 0;
		uint32_t *grams = words_unique_grams(piece, h, &n);

		n = subtract(grams, n, minus, &echoed);
		if (n)
			add_block(out, grams, n, echoed);
		free(grams);
		text = span_skip(text, piece.n);
	}
	stripped_release(&stripped);
}

void fingerprint_encrypt(struct buf *out, const struct cipher *c,
			 struct span fingerprint)
{
	buf_resize(out, 0);
	if (fingerprint.n < sizeof(uint32_t) ||
	    get32(fingerprint.p) >> FORM_SHIFT == KEYED) {
		buf_add(out, fingerprint);
	} else if (c->aes) {
		add32(out, c->id | ENCRYPTED);
		cipher_encrypt(c, fingerprint, out);
	}
}

bool fingerprint_decrypt(struct buf *out, const struct cipher *c,
			 struct span stored)
{
	struct span rest = stored;
	uint32_t header;

	buf_resize(out, 0);
	if (!take32(&rest, &header) || !(header & ENCRYPTED))
		buf_add(out, stored);
	else if (c->aes && header == (c->id | ENCRYPTED))
		cipher_decrypt(c, rest, out);
	else
		return false;
	return true;
}

size_t fingerprint_count(struct span fingerprint)
{
	struct block b;
	size_t count = 0;

	while (next_block(&fingerprint, &b))
		count += b.count;
	return count;
}
