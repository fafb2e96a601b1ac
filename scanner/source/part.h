/* The parts of one answer, as they are collected: a text for each place. */
#ifndef SOURCE_PART_H
#define SOURCE_PART_H

#include "scanner/base/table.h"
#include "scanner/source/action.h"

/* The most pages and files that one answer names. */
#define PARTS_MAX 256

/* In place of a part's index. */
#define NO_PART SIZE_MAX

/* Some text of the sections from `first` to before `end`. */
struct answer_part {
	/*
	 * The page or file that the answer names, by the tool of section
	 * `first`. If the locator is NULL, the text is the sections' sources'.
	 */
	struct input place;
	size_t first, end;
	bool mixed;    /* another section may have printed it, and the name */
	bool unlisted; /* it has the text of the places past PARTS_MAX */
	struct buf text;
};

/* All zeros is empty. */
struct answer_parts {
	struct answer_part *v;
	size_t n, cap;

	/* The section that is being cut, and whether its parts are mixed. */
	size_t section;
	bool mixed;
	struct map index; /* from a hash of a part's identity, counted from 1 */
	size_t named;
};

/*
 * Finds or adds the current section's part for a place, and returns its index.
 * A place past PARTS_MAX gets the unlisted part.
 */
size_t parts_find(struct answer_parts *list, enum source_kind kind,
		  const char *locator);

/* Adds a line, which has no line end, to the part with this index. */
void parts_add_line(struct answer_parts *list, size_t part, struct span line);

/* Adds a part that names no place, unless the text is blank. */
void parts_add_rest(struct answer_parts *list, size_t first, size_t end,
		    struct span text);
void parts_release(struct answer_parts *list);

#endif
