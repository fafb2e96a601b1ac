#include "scanner/text/words.h"

#include <endian.h>
#include <utf8proc.h>

#include "scanner/base/utf8.h"
#include "scanner/text/stem.h"

/* The rest of a longer word, such as Base64, is not looked at. */
#define WORD_MAX 64
#define EXACT_MIN 5
#define FOLD_PIECE 4096

/* In bytes, with what follows it. */
#define USUAL_WORD 5

/*
 * Text is read eight bytes at a time, from a copy in which an ASCII letter or
 * digit is itself in lower case, which has the bit LETTER, and any other byte
 * is its sort.
 */
enum sort {
	JOINER = 0,
	SEPARATOR = 1,
	BREAK = 2,
	GLYPH = 4,
	LETTER = 0x20,
	UNUSUAL = 0x80, /* NUL or not ASCII; in the copy it has LETTER too */
};

#define EACH_BYTE(bits) (UINT64_C(0x0101010101010101) * (bits))

/* The words met lately. A few thousand make up nine tenths of any text. */
#define RECENT_BITS 12
#define SPREAD UINT64_C(0x9e3779b97f4a7c15)

struct lexicon {
	unsigned char sorts[256];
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

/* NFKC with case folding, which is slow, on the runs that are not ASCII. */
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

/* The same, and Han. */
static bool is_unspaced(int32_t c)
{
	return is_sound(c) || (c >= 0x3005 && c <= 0x9fff) ||
	       (c >= 0xf900 && c <= 0xfaff) || (c >= 0x20000 && c <= 0x3ffff);
}

static enum sort classify_ascii(unsigned char c)
{
	if (is_alnum(c))
		return LETTER;
	return is_one_of(c, "-_./:@=?&#%+\\") ? JOINER : c ? SEPARATOR : BREAK;
}

struct lexicon *lexicon_new(void)
{
	struct lexicon *l = xcalloc(1, sizeof(*l));

	memset(l->sorts, UNUSUAL | LETTER, sizeof(l->sorts));
	for (unsigned char c = 1; c < 0x80; c++)
		l->sorts[c] = is_alnum(c) ? c | LETTER : classify_ascii(c);
	return l;
}

static enum sort classify(int32_t c)
{
	utf8proc_category_t category = utf8proc_category(c);

	if (category < UTF8PROC_CATEGORY_LU || category > UTF8PROC_CATEGORY_NO)
		return SEPARATOR;
	return is_unspaced(c) ? GLYPH : LETTER;
}

static struct word word_of(const struct hasher *s, struct span text,
			   uint8_t flags)
{
	struct word word = { .flags = flags, .length = (uint8_t)text.n };
	struct span stem;

	word.hash = word.stem = hasher_word(s, text);
	if (map_get(&s->everyday, word.hash)) {
		word.flags |= WORD_EVERYDAY;
		return word;
	}
	if ((stem = stem_of(text)).n < text.n)
		word.stem = hasher_word(s, stem);
	word.kinds = 1 << GRAM_PAIR;
	if (!(flags & WORD_GLYPH))
		word.kinds |= (text.n >= STEM_MIN) << GRAM_STEM |
			      (text.n >= EXACT_MIN) << GRAM_EXACT;
	return word;
}

/* One call of words_add(). */
struct word_reader {
	struct words words;
	const struct hasher *hasher;
	uint32_t line;
	unsigned gap; /* the sorts since the last word */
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
	enum sort sort = n == 1 && c >= 0 ? classify_ascii((unsigned char)c)
					  : classify(c);
	struct span rest = text;
	char letters[WORD_MAX];
	struct word word;

	if (sort == LETTER) {
		word = word_of(r->hasher, take_letters(&rest, letters), 0);
		push_word(r, &word);
		return text.n - rest.n;
	}
	if (sort == GLYPH) {
		word = word_of(r->hasher, span_take(text, n),
			       WORD_GLYPH | (is_sound(c) ? WORD_SOUND : 0));
		r->gap |= SEPARATOR;
		push_word(r, &word);
		sort = SEPARATOR;
	}
	r->gap |= sort;
	return n;
}

/* Takes bytes of which only the bit LETTER may be set, and one has it. */
static size_t first_marked(uint64_t marks)
{
	return (unsigned)__builtin_ctzll(marks) / 8;
}

/* All the bits of the bytes before that one. */
static uint64_t before_marked(uint64_t marks)
{
	return (marks & -marks) / LETTER - 1;
}

/* NULL unless an ASCII word of up to 15 letters starts there. */
static inline const struct word *look_up(const struct hasher *s, const char *at,
					 size_t *n)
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
	slot = &s->lexicon
			->recent[(head + tail) * SPREAD >> (64 - RECENT_BITS)];
	if (slot->letters[0] == head && slot->letters[1] == tail)
		return &slot->word;
	if ((head | tail) & EACH_BYTE(UNUSUAL))
		return NULL;
	*slot = (struct recent){ { head, tail },
				 word_of(s, (struct span){ at, *n }, 0) };
	return &slot->word;
}

/* Goes on until there is no room, or until it takes take_any(). */
static const char *take_plain(struct word_reader *reader, const char *at)
{
	struct word_reader r = *reader; /* which can stay in registers */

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
		if (!(word = look_up(r.hasher, at, &n)))
			break;
		push_word(&r, word);
		at += n;
	}
	*reader = r;
	return at;
}

/* The copy for take_plain(), with enough after it to stop that. */
static char *sorts_of(const struct lexicon *l, struct span text)
{
	const size_t padding = 16;
	unsigned char *sorts = xmalloc(text.n + padding);

#pragma GCC unroll 8
	for (size_t i = 0; i < text.n; i++)
		sorts[i] = l->sorts[(unsigned char)text.p[i]];
	memset(sorts + text.n, UNUSUAL | LETTER, padding);
	return (char *)sorts;
}

void words_add(struct words *w, const struct hasher *s, struct span text,
	       uint32_t line)
{
	struct word_reader r = { *w, s, line,
				 w->broken || !w->n ? BREAK : SEPARATOR };
	struct buf folded = { 0 };
	char *sorts;

	text = fold(text, &folded);
	sorts = sorts_of(s->lexicon, text);
	for (size_t at = 0; at < text.n;) {
		r.words.v = grow(r.words.v, &r.words.cap,
				 r.words.n + 1 + (text.n - at) / USUAL_WORD,
				 sizeof(*r.words.v));
		at = (size_t)(take_plain(&r, sorts + at) - sorts);
		if (at < text.n && r.words.n < r.words.cap)
			at += take_any(&r, span_skip(text, at));
	}
	*w = r.words;
	w->broken = r.gap & BREAK;
	free(sorts);
	buf_release(&folded);
}

void words_mark_common(struct words *w, const struct hasher *s)
{
	EACH (word, *w)
		if ((word->flags & (WORD_EVERYDAY | WORD_SOUND)) ||
		    word->length < STEM_MIN || map_get(&s->common, word->stem))
			word->flags |= WORD_COMMON;
}
