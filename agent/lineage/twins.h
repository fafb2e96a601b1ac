/*
 * Twins are items with the same main file. Attribution ties a file only to one
 * that was written earlier, and only if no byte differs; this finds the rest.
 */
#ifndef LINEAGE_TWINS_H
#define LINEAGE_TWINS_H

#include "agent/lineage/lineage.h"

/* Adds each version that first had a main file equal to that of `of`. */
void twins_find(struct lineage *l, const struct version_view *of,
		struct version_ids *out);

/*
 * For each line of `b`, the line of `a` that it is, or DIFF_NONE; or NULL
 * unless `b` has the front matter of `a`, but for the name, and most of its
 * body. The caller frees the result.
 */
size_t *twins_pair_edited(const struct file_text *a, const struct file_text *b);

/*
 * Are the main files the same, line for line, but for the name in the front
 * matter and the ends of lines? A body of one line is too little to tell.
 */
bool twins_but_for_name(const struct file_text *a, const struct file_text *b);

#endif
