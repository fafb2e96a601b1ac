#include "scanner/text/words.h"

#include <endian.h>
#include <utf8proc.h>

#include "scanner/base/utf8.h"
#include "scanner/text/stem.h"

/* The rest of a longer word, such as Base64, is not looked at. */
#define WORD_MAX 64
#define EXACT_MIN 5
#define FOLD_PIECE 4096

/* The bytes of a typical word and the gap after it, for sizing the array. */
#define USUAL_WORD_SIZE 5

/*
 * Text is read eight bytes at a time, from a copy made by classes_of(). In the
 * copy an ASCII letter or digit is itself in lower case, which has the bit
 * LETTER, and any other byte is replaced by its class.
 */
enum byte_class {
	JOINER = 0,
	SEPARATOR = 1,
	BREAK = 2,
	GLYPH = 4,
	LETTER = 0x20,
	UNUSUAL = 0x80, /* NUL or not ASCII; in the copy it has LETTER too */
};

#define EACH_BYTE(bits) (UINT64_C(0x0101010101010101) * (bits))

/* The cache's size. A miss costs as much as several words that are in it. */
#define RECENT_BITS 14
#define SPREAD UINT64_C(0x9e3779b97f4a7c15)

struct word_cache {
	unsigned char classes[256];
	struct recent {
		uint64_t letters[2];
		struct word word;
	} recent[1 << RECENT_BITS];
};

static uint64_t load(const void *p)
{
	uint64_t bytes;

	memcpy(&bytes, p, sizeof(bytes));
	return le64toh(bytes);
}

static void fold_piece(struct buf *out, struct span piece)
{
	utf8proc_uint8_t *folded = NULL;
	utf8proc_ssize_t n = utf8proc_map(
		(const utf8proc_uint8_t *)piece.p, (utf8proc_ssize_t)piece.n,
		&folded,
		UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT |
			UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);

	buf_add(out, n < 0 ? piece
			   : (struct span){ (const char *)folded, (size_t)n });
	free(folded);
}

static size_t ascii_length(struct span s)
{
	size_t n = 0;

	while (n + 8 <= s.n && !(load(s.p + n) & EACH_BYTE(0x80)))
		n += 8;
	while (n < s.n && !(s.p[n] & 0x80))
		n++;
	return n;
}

/* Applies NFKC and case folding, which is slow, except to runs of ASCII. */
static struct span fold(struct span text, struct buf *out)
{
	struct buf run = { 0 };

	if (ascii_length(text) == text.n)
		return text;
	while (text.n) {
		size_t n = ascii_length(text);

		/* The last ASCII letter may be the base of an accent. */
		n -= n && n < text.n;
		buf_add(out, span_take(text, n));
		text = span_skip(text, n);
		buf_resize(&run, 0);
		while (text.n && run.n < FOLD_PIECE &&
		       (!run.n || (text.p[0] & 0x80))) {
			int32_t c;

			n = utf8_next(text, &c);
			/* A stray byte is most often Latin-1. */
			utf8_add(&run, c < 0 ? (unsigned char)text.p[0] : c);
			text = span_skip(text, n);
		}
		fold_piece(out, buf_span(&run));
	}
	buf_release(&run);
	return buf_span(out);
}

/* Thai, Lao, Myanmar, Khmer and kana. */
static bool is_sound(int32_t c)
{
	return (c >= 0xe00 && c <= 0xeff) || (c >= 0x1000 && c <= 0x109f) ||
	       (c >= 0x1780 && c <= 0x17ff) || (c >= 0x3040 && c <= 0x30ff);
}

/* Scripts without spaces between words: those of is_sound(), and Han. */
static bool is_unspaced(int32_t c)
{
	return is_sound(c) || (c >= 0x3005 && c <= 0x9fff) ||
	       (c >= 0xf900 && c <= 0xfaff) || (c >= 0x20000 && c <= 0x3ffff);
}

static enum byte_class classify_ascii(unsigned char c)
{
	if (is_alnum(c))
		return LETTER;
	return is_one_of(c, "-_./:@=?&#%+\\") ? JOINER : c ? SEPARATOR : BREAK;
}

struct word_cache *word_cache_new(void)
{
	struct word_cache *cache = xcalloc(1, sizeof(*cache));

	memset(cache->classes, UNUSUAL | LETTER, sizeof(cache->classes));
	for (unsigned char c = 1; c < 0x80; c++)
		cache->classes[c] =
			is_alnum(c) ? c | LETTER : classify_ascii(c);
	return cache;
}

static enum byte_class classify(int32_t c)
{
	utf8proc_category_t category = utf8proc_category(c);

	if (category < UTF8PROC_CATEGORY_LU || category > UTF8PROC_CATEGORY_NO)
		return SEPARATOR;
	return is_unspaced(c) ? GLYPH : LETTER;
}

static struct word word_of(const struct hasher *h, struct span text,
			   uint8_t flags)
{
	struct word word = { .flags = flags, .length = (uint8_t)text.n };
	struct span stem;

	word.hash = word.stem = hasher_fixed(text);
	word.keyed_hash = word.keyed_stem = hasher_word(h, text);
	if (map_get(&h->everyday, word.hash)) {
		word.flags |= WORD_EVERYDAY;
		return word;
	}
	if ((stem = stem_of(text)).n < text.n) {
		word.stem = hasher_fixed(stem);
		word.keyed_stem = hasher_word(h, stem);
	}
	word.kinds = 1 << GRAM_PAIR;
	if (!(flags & WORD_GLYPH))
		word.kinds |= (text.n >= STEM_MIN) << GRAM_STEM |
			      (text.n >= EXACT_MIN) << GRAM_EXACT;
	return word;
}

/* The state of one words_add(). */
struct word_reader {
	struct words words;
	const struct hasher *hasher;
	uint32_t line;
	unsigned gap; /* the classes of the bytes since the last word */
};

static inline void push_word(struct word_reader *r, const struct word *word)
{
	static const uint8_t after[GLYPH] = {
		[JOINER] = WORD_JOINED,
		[BREAK] = WORD_FIRST,
		[BREAK | SEPARATOR] = WORD_FIRST,
	};
	struct word *added = &r->words.v[r->words.n++];

	*added = *word;
	added->line = r->line;
	added->flags = word->flags | after[r->gap];
	r->gap = JOINER;
}

/* Copies the letters at the start of `text` in lower case. */
static struct span take_letters(struct span *text, char letters[WORD_MAX])
{
	size_t i = 0, n = 0;

	while (i < text->n) {
		size_t size;
		int32_t c;

		if (is_alnum(text->p[i])) {
			if (n < WORD_MAX)
				letters[n++] = (char)(text->p[i] | 32);
			i++;
			continue;
		}
		if (!(text->p[i] & 0x80))
			break;
		size = utf8_next(span_skip(*text, i), &c);
		if (classify(c) != LETTER)
			break;
		for (; size; size--, i++)
			if (n < WORD_MAX)
				letters[n++] = text->p[i];
	}
	text->p += i;
	text->n -= i;
	return (struct span){ letters, n };
}

/* Takes the word or the character that starts `text`, and returns its size. */
static size_t take_any(struct word_reader *r, struct span text)
{
	int32_t c;
	size_t n = utf8_next(text, &c);
	enum byte_class class = n == 1 && c >= 0
					? classify_ascii((unsigned char)c)
					: classify(c);
	struct span rest = text;
	char letters[WORD_MAX];
	struct word word;

	if (class == LETTER) {
		word = word_of(r->hasher, take_letters(&rest, letters), 0);
		push_word(r, &word);
		return text.n - rest.n;
	}
	if (class == GLYPH) {
		word = word_of(r->hasher, span_take(text, n),
			       WORD_GLYPH | (is_sound(c) ? WORD_SOUND : 0));
		r->gap |= SEPARATOR;
		push_word(r, &word);
		class = SEPARATOR;
	}
	r->gap |= class;
	return n;
}

/* The index of the first byte with LETTER set. No other bit may be set. */
static size_t first_marked(uint64_t marks)
{
	return (unsigned)__builtin_ctzll(marks) / 8;
}

/* A mask of all the bytes before first_marked(). */
static uint64_t before_marked(uint64_t marks)
{
	return (marks & -marks) / LETTER - 1;
}

/* The word at `at`, and its length. NULL unless ASCII and under 16 bytes. */
static inline const struct word *cached_word(const struct hasher *h,
					     const char *at, size_t *n)
{
	uint64_t head = load(at), tail = 0, ends = ~head & EACH_BYTE(LETTER);
	struct recent *slot;

	if (ends) {
		head &= before_marked(ends);
		*n = first_marked(ends);
	} else {
		tail = load(at + 8);
		ends = ~tail & EACH_BYTE(LETTER);
		if (!ends)
			return NULL;
		tail &= before_marked(ends);
		*n = 8 + first_marked(ends);
	}
	slot = &h->cache->recent[(head + tail) * SPREAD >> (64 - RECENT_BITS)];
	if (slot->letters[0] == head && slot->letters[1] == tail)
		return &slot->word;
	if ((head | tail) & EACH_BYTE(UNUSUAL))
		return NULL;
	*slot = (struct recent){ { head, tail },
				 word_of(h, (struct span){ at, *n }, 0) };
	return &slot->word;
}

/* The fast path. Stops when the array is full, or take_any() is needed. */
static const char *take_ascii(struct word_reader *reader, const char *at)
{
	struct word_reader r = *reader; /* a copy can stay in registers */

	while (r.words.n < r.words.cap) {
		uint64_t gap = load(at), starts = gap & EACH_BYTE(LETTER);
		const struct word *word;
		size_t n;

		r.gap |= gap & before_marked(starts) ? SEPARATOR : JOINER;
		if (!starts) {
			at += 8;
			continue;
		}
		at += first_marked(starts);
		if (!(word = cached_word(r.hasher, at, &n)))
			break;
		push_word(&r, word);
		at += n;
	}
	*reader = r;
	return at;
}

/* Makes the copy that take_ascii() reads, padded with bytes that stop it. */
static char *classes_of(const struct word_cache *cache, struct span text)
{
	const size_t padding = 16;
	unsigned char *classes = xmalloc(text.n + padding);

#pragma GCC unroll 8
	for (size_t i = 0; i < text.n; i++)
		classes[i] = cache->classes[(unsigned char)text.p[i]];
	memset(classes + text.n, UNUSUAL | LETTER, padding);
	return (char *)classes;
}

void words_add(struct words *w, const struct hasher *h, struct span text,
	       uint32_t line)
{
	struct word_reader r = { *w, h, line,
				 w->broken || !w->n ? BREAK : SEPARATOR };
	struct buf folded = { 0 };
	char *classes;

	text = fold(text, &folded);
	classes = classes_of(h->cache, text);
	for (size_t at = 0; at < text.n;) {
		r.words.v =
			grow(r.words.v, &r.words.cap,
			     r.words.n + 1 + (text.n - at) / USUAL_WORD_SIZE,
			     sizeof(*r.words.v));
		at = (size_t)(take_ascii(&r, classes + at) - classes);
		if (at < text.n && r.words.n < r.words.cap)
			at += take_any(&r, span_skip(text, at));
	}
	*w = r.words;
	w->broken = r.gap & BREAK;
	free(classes);
	buf_release(&folded);
}

void words_mark_common(struct words *w, const struct hasher *h)
{
	EACH (word, *w)
		if ((word->flags & (WORD_EVERYDAY | WORD_SOUND)) ||
		    word->length < STEM_MIN || map_get(&h->common, word->stem))
			word->flags |= WORD_COMMON;
}

/*
 * Grams: the phrases that end at each word.
 */

/* The number of words whose grams are computed together. */
#define BATCH 128

/* words_unique_grams() reads this many bytes at a time, to stay in L1 cache. */
#define SLICE 2048

#define ONE_WORD_GRAMS (1U << GRAM_STEM | 1U << GRAM_EXACT)

/* What the next word's phrases need to know of the words before it. */
struct gram_state {
	uint64_t last, before_last;
	const struct word *content; /* the last word that is not everyday */
	unsigned possible; /* the grams that have enough words before */
};

/*
 * A gram is made from the sum of its words' hashes, each with a weight
 * for its position. No two kinds have the same weights.
 *
 * Puts the sums of `n` words' grams in `out`, and returns their number. `kinds`
 * gets a bit for each gram of each word. Branches would be mispredicted here,
 * so a gram that a word lacks is stored anyway, and then overwritten.
 */
static inline size_t add_sums(struct gram_state *state, const struct word *word,
			      size_t n, bool keyed, uint64_t *out,
			      uint8_t *kinds)
{
	struct gram_state prior = *state;
	size_t count = 0;

	for (const struct word *end = word + n; word < end; word++) {
		unsigned own = word->kinds, has;
		uint64_t hash = keyed ? word->keyed_hash : word->hash;
		uint64_t stem = keyed ? word->keyed_stem : word->stem;
		uint64_t sums[GRAMS];

		if (word->flags & WORD_FIRST)
			prior.possible = ONE_WORD_GRAMS;
		has = (own | 1U << GRAM_RUN |
		       (word->flags & WORD_JOINED ? 1U << GRAM_JOINT : 0)) &
		      prior.possible;
		sums[GRAM_STEM] = stem;
		sums[GRAM_EXACT] = 3 * hash;
		/* "Purge the cache" is "cache purge", but glyphs keep order. */
		sums[GRAM_PAIR] = stem + (keyed ? prior.content->keyed_stem
						: prior.content->stem);
		if (prior.content->flags & word->flags & WORD_GLYPH)
			sums[GRAM_PAIR] += 2 * stem;
		sums[GRAM_JOINT] = 4 * prior.last + hash;
		sums[GRAM_RUN] = 8 * prior.before_last + sums[GRAM_JOINT];
#pragma GCC unroll 5
		for (enum gram kind = 0; kind < GRAMS; kind++) {
			out[count] = sums[kind];
			count += has >> kind & 1;
		}
		*kinds++ = (uint8_t)has;
		prior.possible |=
			own | 1U << GRAM_JOINT |
			(prior.possible & 1U << GRAM_JOINT ? 1U << GRAM_RUN
							   : 0);
		prior.content = own ? word : prior.content;
		prior.before_last = prior.last;
		prior.last = hash;
	}
	*state = prior;
	return count;
}

/* Not linear, so that two words' phrases do not collide together. Never 0. */
static inline uint32_t fixed_of(uint64_t sum)
{
	uint32_t fixed = (uint32_t)((sum ^ sum >> 32) * SPREAD >> 32);

	return fixed + !fixed;
}

static uint64_t gram_of(uint64_t sum, uint64_t encrypted)
{
	return (uint64_t)fixed_of(sum) << 16 |
	       (encrypted & UINT64_C(0xffff00000000ffff));
}

uint64_t *words_grams(const struct words *w, const struct hasher *h)
{
	uint64_t *grams = xcalloc(w->n * GRAMS, sizeof(*grams));
	struct gram_state prior = { .content = w->v,
				    .possible = ONE_WORD_GRAMS };
	struct gram_state keyed_prior = prior;
	uint64_t sums[BATCH * GRAMS] = { 0 }, keyed[BATCH * GRAMS] = { 0 };
	uint8_t kinds[BATCH] = { 0 };

	for (size_t first = 0; first < w->n; first += BATCH) {
		size_t n = MIN(BATCH, w->n - first), at = 0;

		add_sums(&prior, w->v + first, n, false, sums, kinds);
		hasher_encrypt(h, keyed,
			       add_sums(&keyed_prior, w->v + first, n, true,
					keyed, kinds));
		for (size_t i = 0; i < n; i++)
			for (unsigned has = kinds[i]; has; has &= has - 1, at++)
				grams[(first + i) * GRAMS +
				      __builtin_ctz(has)] =
					gram_of(sums[at], keyed[at]);
	}
	return grams;
}

uint64_t *words_runs(const struct words *w, const struct hasher *h)
{
	uint64_t *runs = xcalloc(w->n + 2, sizeof(*runs));
	const struct word *v = w->v;

	for (size_t i = 2; i < w->n; i++)
		runs[i] = 8 * v[i - 2].keyed_hash + 4 * v[i - 1].keyed_hash +
			  v[i].keyed_hash;
	hasher_encrypt(h, runs, w->n);
	for (size_t i = 2; i < w->n; i++)
		runs[i] = gram_of(8 * v[i - 2].hash + 4 * v[i - 1].hash +
					  v[i].hash,
				  runs[i]);
	for (size_t i = 0; i < w->n; i++)
		if (!i || v[i].flags & WORD_FIRST)
			runs[i] = runs[i + 1] = 0;
	return runs;
}

/* A hash set. Its slots are chosen by a secret, so input cannot crowd them. */
struct gram_set {
	uint32_t *slots;
	size_t cap;
	uint32_t secret;
	VEC(uint32_t) grams; /* in the order of their arrival */
};

static void gram_set_add(struct gram_set *set, const uint32_t *grams, size_t n)
{
	uint32_t *out = set->grams.v, *slots = set->slots;
	uint32_t secret = set->secret;
	size_t cap = set->cap, kept = set->grams.n;

#pragma GCC unroll 2
	for (size_t i = 0; i < n; i++) {
		uint32_t gram = grams[i];
		size_t at = (uint64_t)(gram * secret) * cap >> 32;
		uint32_t old = slots[at];

		/* One test, which is seldom true: neither empty nor equal. */
		while (MIN(old, old ^ gram) != 0) {
			at = at + 1 < cap ? at + 1 : 0;
			old = slots[at];
		}
		out[kept] = gram;
		kept += !old;
		slots[at] = gram;
	}
	set->grams.n = kept;
}

/* Makes room for `n` grams in all, with half of the slots free. */
static void gram_set_reserve(struct gram_set *set, size_t n)
{
	size_t count = set->grams.n;

	if (set->slots && 2 * n <= set->cap)
		return;
	set->cap = MAX(2 * n, 2 * set->cap);
	set->grams.v = grow(set->grams.v, &set->grams.cap, set->cap / 2,
			    sizeof(*set->grams.v));
	free(set->slots);
	set->slots = xcalloc(set->cap, sizeof(*set->slots));
	set->grams.n = 0;
	gram_set_add(set, set->grams.v, count);
}

uint32_t *words_unique_grams(struct span text, const struct hasher *h,
			     size_t *count)
{
	struct word content = { 0 };
	struct gram_state prior = { .content = &content };
	struct gram_set set = { .secret = (uint32_t)h->point | 1 };
	struct words w = { 0 };
	uint64_t sums[BATCH * GRAMS];
	uint32_t grams[BATCH * GRAMS];
	uint8_t kinds[BATCH];

	gram_set_reserve(&set, 1 + text.n / 2);
	while (text.n) {
		size_t n = SLICE + span_find(span_skip(text, SLICE), " ");
		/* Keep one word, or the next would get WORD_FIRST. */
		size_t first = w.n = MIN(w.n, 1);

		words_add(&w, h, span_take(text, n), 0);
		for (; first < w.n; first += BATCH) {
			size_t added = add_sums(&prior, w.v + first,
						MIN(BATCH, w.n - first), false,
						sums, kinds);

			for (size_t i = 0; i < added; i++)
				grams[i] = fixed_of(sums[i]);
			gram_set_reserve(&set, set.grams.n + added);
			gram_set_add(&set, grams, added);
		}
		content = *prior.content;
		prior.content = &content;
		text = span_skip(text, n);
	}
	*count = set.grams.n;
	free(set.slots);
	free(w.v);
	return set.grams.v;
}

size_t words_gram_start(const struct words *w, size_t i, enum gram kind)
{
	if (kind == GRAM_RUN)
		return i - 2;
	if (kind == GRAM_JOINT)
		return i - 1;
	if (kind == GRAM_PAIR)
		while (w->v[--i].flags & WORD_EVERYDAY)
			continue;
	return i;
}
