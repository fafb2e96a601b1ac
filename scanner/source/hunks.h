/*
 * Hunks: what a call does to a file's lines. They are a text in which each line
 * starts with an enum hunk_tag, much as in a unified diff.
 */
#ifndef SOURCE_HUNKS_H
#define SOURCE_HUNKS_H

#include "scanner/base/buf.h"

enum hunk_tag {
	HUNK_START = '@', /* what follows is somewhere else in the file */
	HUNK_KEPT = ' ',
	HUNK_REMOVED = '-',
	HUNK_ADDED = '+',
	HUNK_PART = '>',    /* added, and perhaps only a part of a line */
	HUNK_SPELLED = '?', /* written, though the file may have had it */
};

/* Adds each line of the text with one tag. */
void hunks_add(struct buf *hunks, enum hunk_tag tag, struct span text);

/* Adds a line of a patch. One that is in no hunk starts the next. */
void hunks_add_patch_line(struct buf *hunks, struct span line);

/* Adds the replacement of one string, which may start and end within lines. */
void hunks_add_edit(struct buf *hunks, struct span old, struct span new);

/* Adds the difference between two states of a whole file. */
void hunks_add_diff(struct buf *hunks, struct span old, struct span new);

/* Appends the lines that the file had before, or else all the others. */
void hunks_text(struct span hunks, bool earlier, struct buf *out);

#endif
