/* Words that tell little of where a text came from, with spaces between. */
#ifndef TEXT_VOCABULARY_H
#define TEXT_VOCABULARY_H

/* They say nothing alone. Fingerprints depend on this list. */
extern const char everyday_words[];

/*
 * Any page may have these, in any of their forms. They only weigh less when
 * lines are matched, so this list can change freely.
 */
extern const char common_words[];

#endif
