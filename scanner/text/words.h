/* Text as hashed words, and the short phrases that fingerprints are made of. */
#ifndef TEXT_WORDS_H
#define TEXT_WORDS_H

#include "scanner/text/hasher.h"

enum word_flag {
	WORD_EVERYDAY = 1, /* "the", "use" */
	WORD_JOINED = 2,   /* tied to the one before, as in a-b or a/b */
	WORD_FIRST = 4,	   /* no phrase reaches back past it */
	WORD_GLYPH = 8,	   /* one character of a script that has no spaces */
	WORD_SOUND = 16,   /* a glyph that is a sound, not a meaning */
	WORD_COMMON = 32,  /* "file", "run"; see words_mark_common() */
};

struct word {
	uint64_t hash, stem;
	uint32_t line;
	uint8_t flags, length;
	uint8_t kinds; /* a bit for each enum gram that is up to it alone */
};

struct words {
	struct word *v;
	size_t n, cap;
	bool broken; /* the next word gets WORD_FIRST */
};

/* What words_add() remembers for a scheme, to save time. The caller frees. */
struct lexicon *lexicon_new(void);

/*
 * Adds the words of decoded text, with case and Unicode forms folded and
 * invisible characters dropped. A NUL in the text breaks phrases.
 */
void words_add(struct words *w, const struct hasher *s, struct span text,
	       uint32_t line);

/* Sets WORD_COMMON, which fingerprints have no need of. */
void words_mark_common(struct words *w, const struct hasher *s);

/* How much of an English word it stands for. */
static inline double word_size(const struct word *w)
{
	return w->flags & WORD_SOUND ? 0.3 : w->flags & WORD_GLYPH ? 0.6 : 1;
}

/* The phrases that can end at a word. */
enum gram {
	GRAM_STEM,  /* the word without its ending */
	GRAM_EXACT, /* the word, if it is long enough to be a name */
	GRAM_PAIR,  /* two stems in either order, across everyday words */
	GRAM_JOINT, /* two joined words */
	GRAM_RUN,   /* three words in a row */
	GRAMS
};

/* Returns GRAMS keyed hashes for each word, with 0 where there is none. */
uint64_t *words_grams(const struct words *w, const struct hasher *s);

/* Returns each such hash of decoded text once, and no 0. */
uint64_t *words_distinct(struct span text, const struct hasher *s,
			 size_t *count);

/* The word at which the phrase that ends at word `i` starts. */
size_t words_gram_start(const struct words *w, size_t i, enum gram kind);

#endif
