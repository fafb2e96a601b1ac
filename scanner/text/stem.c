#include "scanner/text/stem.h"

#include "scanner/base/utf8.h"

/* Characters kept of a word that is not ASCII. In Hangul each is a syllable. */
#define FOREIGN_STEM 5
#define HANGUL_STEM 2

static inline bool strip(struct span *word, const char *ending, size_t least)
{
	size_t n = strlen(ending);

	if (word->n < least + n ||
	    memcmp(word->p + word->n - n, ending, n) != 0)
		return false;
	word->n -= n;
	return true;
}

/* Gives rotate, rotates, rotated, rotating and rotation the same stem. */
static struct span english_stem(struct span word)
{
	if (word.n <= STEM_MIN)
		return word;
	if (word.p[word.n - 2] != 's')
		strip(&word, "s", STEM_MIN);
	strip(&word, "ly", STEM_MIN + 1);
	if (!strip(&word, "ing", STEM_MIN))
		strip(&word, "ed", STEM_MIN);
	if (!strip(&word, "ment", STEM_MIN + 1))
		strip(&word, "ion", STEM_MIN + 1);
	strip(&word, "e", STEM_MIN);
	strip(&word, "y", STEM_MIN);
	strip(&word, "i", STEM_MIN);
	strip(&word, "at", STEM_MIN + 2);
	word.n -= word.n > STEM_MIN && is_alpha(word.p[word.n - 1]) &&
		  word.p[word.n - 1] == word.p[word.n - 2];
	return word;
}

/* Most languages put their endings last, so the first letters are the stem. */
static struct span foreign_stem(struct span word)
{
	size_t n = 0, most = FOREIGN_STEM;

	for (size_t count = 0; count < most && n < word.n; count++) {
		int32_t c;

		n += utf8_next(span_skip(word, n), &c);
		if (c >= 0xac00 && c <= 0xd7a3)
			most = HANGUL_STEM;
	}
	return span_take(word, n);
}

struct span stem_of(struct span word)
{
	for (size_t i = 0; i < word.n; i++)
		if (word.p[i] & 0x80)
			return foreign_stem(word);
	return english_stem(word);
}
