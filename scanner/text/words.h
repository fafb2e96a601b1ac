/* Text as hashed words, and the short phrases that fingerprints are made of. */
#ifndef TEXT_WORDS_H
#define TEXT_WORDS_H

#include "scanner/text/hasher.h"

enum word_flag {
	WORD_EVERYDAY = 1, /* "the", "use" */
	WORD_JOINED = 2,   /* joined to the previous word, as in a-b or a/b */
	WORD_FIRST = 4,	   /* no phrase includes both it and an earlier word */
	WORD_GLYPH = 8,	   /* one character of a script that has no spaces */
	WORD_SOUND = 16,   /* a glyph that is a sound, not a meaning */
	WORD_COMMON = 32,  /* "file", "run"; see words_mark_common() */
};

struct word {
	uint64_t hash, stem; /* by hasher_fixed() */
	uint64_t keyed_hash, keyed_stem;
	uint32_t line;
	uint8_t flags, length;
	/* A bit for each enum gram that the word itself allows. */
	uint8_t kinds;
};

struct words {
	struct word *v;
	size_t n, cap;
	bool broken; /* the next word gets WORD_FIRST */
};

/* Makes a hasher's cache of recent words. The caller frees it. */
struct word_cache *word_cache_new(void);

/*
 * Adds the words of a text whose markup has been stripped, with case and
 * Unicode forms folded and invisible characters dropped. A NUL in the text
 * breaks phrases.
 */
void words_add(struct words *w, const struct hasher *h, struct span text,
	       uint32_t line);

/* Sets WORD_COMMON, which matching needs and making a fingerprint does not. */
void words_mark_common(struct words *w, const struct hasher *h);

/* How much of an English word the word counts as. */
static inline double word_size(const struct word *w)
{
	return w->flags & WORD_SOUND ? 0.3 : w->flags & WORD_GLYPH ? 0.6 : 1;
}

/* The kinds of gram, which is a word or a short phrase that ends at a word. */
enum gram {
	GRAM_STEM,  /* the word without its ending */
	GRAM_EXACT, /* the word, if it is long enough to be a name */
	GRAM_PAIR,  /* two stems in either order, across everyday words */
	GRAM_JOINT, /* two joined words */
	GRAM_RUN,   /* three words in a row */
	GRAMS
};

/*
 * Returns GRAMS hashes for each word, 0 for none. Free the array.
 *
 * The middle 32 bits of each are the same on every machine. The others are
 * keyed, for the fingerprints of format 1, so grams must not be sorted or
 * sampled by their values.
 */
uint64_t *words_grams(const struct words *w, const struct hasher *h);

static inline uint32_t gram_fixed(uint64_t gram)
{
	return (uint32_t)(gram >> 16);
}

/* As words_grams(), but only GRAM_RUN: one hash for each word. */
uint64_t *words_runs(const struct words *w, const struct hasher *h);

/* Returns each distinct gram_fixed() of a stripped text once. Free them. */
uint32_t *words_unique_grams(struct span text, const struct hasher *h,
			     size_t *count);

/* The word at which the phrase that ends at word `i` starts. */
size_t words_gram_start(const struct words *w, size_t i, enum gram kind);

#endif
