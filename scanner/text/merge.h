/*
 * Puts lines that were taken out of a text back, after others have edited it.
 */
#ifndef TEXT_MERGE_H
#define TEXT_MERGE_H

#include "scanner/text/diff.h"

/*
 * For each line of `before`, whether `after` lacks it. A line that only `after`
 * has is the remnant of a taken one. The caller frees the result.
 */
bool *merge_find_taken(const struct lines *before, const struct lines *after);

struct merged_lines {
	struct merged_line {
		bool restored; /* it is a line of `before`, and not of `now` */
		size_t index;
	} * v;
	size_t n, cap;
};

/*
 * Lists every line of `now` but the remnants, and among them the taken lines
 * that it does not have again. Each goes next to a former neighbour, or else
 * after the nearest earlier line that is left. False if there is none to put
 * back. Free out->v either way.
 */
bool merge_back(struct merged_lines *out, const struct lines *before,
		const struct lines *after, const struct lines *now);

#endif
