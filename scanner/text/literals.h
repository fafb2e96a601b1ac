/* Finds which of many literals a text has, in a time that hardly grows. */
#ifndef TEXT_LITERALS_H
#define TEXT_LITERALS_H

#include "scanner/base/buf.h"
#include "scanner/base/table.h"

/* All zeros is empty. */
struct literals {
	VEC(struct literal) all;
	struct map first; /* from a start to its last literal, counted from 1 */
	uint8_t *filter;  /* a bit for each start's hash */
	unsigned widths;  /* bit N: some literal is known by N bytes */
};

void literals_release(struct literals *set);

/* Copies the text, which must not be empty. */
void literals_add(struct literals *set, struct span text, size_t id);

/* Sets found[id] for each literal that the text has. */
void literals_find(const struct literals *set, struct span text, bool *found);

#endif
