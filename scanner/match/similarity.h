/* Weighs the words and phrases that survive rewording. */
#ifndef MATCH_SIMILARITY_H
#define MATCH_SIMILARITY_H

#include "scanner/match/pairing.h"

/*
 * For the best stretch of the line, roughly the logarithm of how much likelier
 * its hits are if it was reworded from the source than if it was not.
 */
double similarity_bits(const struct pairing *p, struct range line);

/* The percentage of the line's words that the source has. */
int likeness_share(const struct pairing *p, struct range line);

/* For each word, the grams that no word before it has. The caller frees it. */
uint8_t *similarity_firsts(const struct query *d);

/* Counts the line's grams in `firsts` that the source has, by their rarity. */
double likeness_overlap(const struct pairing *p, struct range line,
			const uint8_t *firsts);

/* The overlap that a source on the draft's subject seldom passes by chance. */
double likeness_chance(const struct pairing *p);

/*
 * How much of these words the source has in common with other sources, whose
 * hits are given. It is high for pages on one subject, whatever their size.
 */
double likeness_kinship(const struct pairing *p, struct range words,
			const uint8_t *others);

#endif
