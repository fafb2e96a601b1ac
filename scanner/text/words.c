#include "scanner/text/words.h"

#include <utf8proc.h>

#include "scanner/base/utf8.h"
#include "scanner/text/stem.h"

/* The rest of a longer word, such as Base64, is not looked at. */
#define WORD_MAX 64
#define EXACT_MIN 5
#define FOLD_PIECE 4096

enum sort { SEPARATOR, JOINER, LETTER, GLYPH, BREAK };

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
	static const bool joins[128] = {
		['-'] = 1, ['_'] = 1, ['.'] = 1,  ['/'] = 1, [':'] = 1,
		['@'] = 1, ['='] = 1, ['?'] = 1,  ['&'] = 1, ['#'] = 1,
		['%'] = 1, ['+'] = 1, ['\\'] = 1,
	};

	if (is_alnum(c))
		return LETTER;
	return joins[c] ? JOINER : c ? SEPARATOR : BREAK;
}

static enum sort classify(int32_t c)
{
	utf8proc_category_t category = utf8proc_category(c);

	if (category < UTF8PROC_CATEGORY_LU || category > UTF8PROC_CATEGORY_NO)
		return SEPARATOR;
	return is_unspaced(c) ? GLYPH : LETTER;
}

static void push_word(struct words *w, const struct scheme *s, struct span text,
		      struct word word)
{
	struct span stem;

	word.hash = word.stem = scheme_word(s, text);
	word.length = (uint8_t)text.n;
	if (w->broken || !w->n)
		word.flags = (word.flags & ~WORD_JOINED) | WORD_FIRST;
	w->broken = false;
	if (map_get(&s->everyday, word.hash))
		word.flags |= WORD_EVERYDAY;
	else if ((stem = stem_of(text)).n < text.n)
		word.stem = scheme_word(s, stem);
	PUSH(*w, word);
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

void words_add(struct words *w, const struct scheme *s, struct span text,
	       uint32_t line)
{
	struct buf folded = { 0 };
	char letters[WORD_MAX];
	bool joined = false;

	for (text = fold(text, &folded); text.n;) {
		struct word word = { .line = line };
		int32_t c = (unsigned char)text.p[0];
		size_t n = c < 0x80 ? 1 : utf8_next(text, &c);
		enum sort sort = n == 1 && c >= 0
					 ? classify_ascii((unsigned char)c)
					 : classify(c);

		if (sort == LETTER) {
			word.flags = joined ? WORD_JOINED : 0;
			push_word(w, s, take_letters(&text, letters), word);
			joined = true;
			continue;
		}
		if (sort == GLYPH) {
			word.flags =
				WORD_GLYPH | (is_sound(c) ? WORD_SOUND : 0);
			push_word(w, s, span_take(text, n), word);
		}
		w->broken |= sort == BREAK;
		joined &= sort == JOINER;
		text.p += n;
		text.n -= n;
	}
	buf_release(&folded);
}

void words_mark_common(struct words *w, const struct scheme *s)
{
	EACH (word, *w)
		if ((word->flags & (WORD_EVERYDAY | WORD_SOUND)) ||
		    word->length < STEM_MIN || map_get(&s->common, word->stem))
			word->flags |= WORD_COMMON;
}

static uint64_t extend(const struct scheme *s, uint64_t sum, uint64_t word)
{
	return scheme_step(sum, s->phrase_point, word);
}

/* "Purge the cache" is "cache purge", but glyphs spell words in order. */
static uint64_t pair_of(const struct scheme *s, const struct word *a,
			const struct word *b)
{
	bool swap = a->stem > b->stem && !(a->flags & b->flags & WORD_GLYPH);

	return extend(s, extend(s, 1 + GRAM_PAIR, swap ? b->stem : a->stem),
		      swap ? a->stem : b->stem);
}

/* Each polynomial leads with its kind, so that the kinds never meet. */
uint64_t *words_grams(const struct words *w, const struct scheme *s)
{
	uint64_t *grams = xcalloc(w->n * GRAMS, sizeof(*grams));
	const struct word *before = NULL;
	uint64_t run = 0;

	for (size_t i = 0; i < w->n; i++) {
		const struct word *word = &w->v[i];
		uint64_t *g = &grams[i * GRAMS];

		if (word->flags & WORD_FIRST) {
			before = NULL;
			run = 0;
		} else {
			uint64_t two = extend(s, 1 + GRAM_RUN, word[-1].hash);

			g[GRAM_RUN] = run ? extend(s, run, word->hash) : 0;
			run = extend(s, two, word->hash);
		}
		if (word->flags & WORD_JOINED)
			g[GRAM_JOINT] = extend(
				s, extend(s, 1 + GRAM_JOINT, word[-1].hash),
				word->hash);
		if (word->flags & WORD_EVERYDAY)
			continue;
		g[GRAM_PAIR] = before ? pair_of(s, before, word) : 0;
		before = word;
		if (word->flags & WORD_GLYPH)
			continue;
		if (word->length >= STEM_MIN)
			g[GRAM_STEM] = extend(s, 1 + GRAM_STEM, word->stem);
		if (word->length >= EXACT_MIN)
			g[GRAM_EXACT] = extend(s, 1 + GRAM_EXACT, word->hash);
	}
	scheme_hide(s, grams, w->n * GRAMS);
	return grams;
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
