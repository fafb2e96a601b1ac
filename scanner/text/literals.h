/* Finds which of many literals a text has, in a time that hardly grows. */
#ifndef TEXT_LITERALS_H
#define TEXT_LITERALS_H

#include "scanner/base/buf.h"
#include "scanner/base/table.h"

/* All zeros is empty. */
struct literals {
	VEC(struct literal) all;
	size_t shortest; /* in characters */
	bool spaced;	 /* some literal has a space */

	VEC(struct literal_window) windows;
	struct map first; /* from a hash to its last window, counted from 1 */
	uint8_t *filter;  /* a bit for each window's hash */
	unsigned classes; /* a bit for each class of lengths that is in use */
};

void literals_release(struct literals *set);

/* Copies the text, which must not be empty. */
void literals_add(struct literals *set, struct span text, size_t id);

/* Sets found[id] for each literal that the text has. */
void literals_find(const struct literals *set, struct span text, bool *found);

#endif
