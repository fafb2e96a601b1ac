/* Space-separated lists of words that say little about a text's source. */
#ifndef TEXT_VOCABULARY_H
#define TEXT_VOCABULARY_H

/* Words that mean nothing alone. Stored fingerprints depend on this list. */
extern const char everyday_words[];

/*
 * Words that any page may have, in any of their forms. They only weigh less
 * when lines are matched, so this list can change freely.
 */
extern const char common_words[];

#endif
