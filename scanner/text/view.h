/*
 * A text with one kind of disguise taken off, and the way back from each of its
 * bytes to the text that it was made from.
 */
#ifndef TEXT_VIEW_H
#define TEXT_VIEW_H

#include "scanner/base/buf.h"

/* The first of a chain has only `text`. The others borrow their parents. */
struct view {
	struct span text;
	bool differs; /* from its parent */
	const struct view *parent;
	struct buf own;
	VEC(struct view_piece) pieces;
};

void view_release(struct view *v);

/* Where a byte of the view comes from, in the first text of its chain. */
size_t view_origin(const struct view *v, size_t at);
size_t view_origin_in_parent(const struct view *v, size_t at);

/* What becomes of Unicode tag characters, which spell ASCII invisibly. */
enum view_tags { TAGS_DROPPED, TAGS_SPELLED, TAGS_SET_APART };

/* Is the character invisible, or a control? */
bool view_is_unseen(int32_t c);

bool view_has_tags(const struct view *v);

/*
 * Drops invisible characters and controls, NUL among them. Full-width letters,
 * no-break spaces and other forms of ASCII become ASCII.
 */
void view_visible(struct view *v, const struct view *parent,
		  enum view_tags tags);

/* Undoes the spellings of advisories: evil[.]example, hxxps[://]. */
void view_refanged(struct view *v, const struct view *parent);

/*
 * Makes one space of each run of blanks. That includes a line break within a
 * paragraph, and the marks of a quotation or comment after it.
 */
void view_squeezed(struct view *v, const struct view *parent);

void view_lowered(struct view *v, const struct view *parent);

/*
 * Has a line for each stretch of at least `shortest` bytes of text that some
 * Base64 decodes to, in either alphabet and at any alignment. With `unwrap`, a
 * payload may go on over lines.
 */
void view_base64(struct view *v, const struct view *parent, size_t shortest,
		 bool unwrap);

struct view_extents {
	struct view_extent {
		size_t first, last; /* bytes, as view_origin() gives them */
	} * v;
	size_t n, cap;
};

/*
 * Adds the extent of each Base64 payload that decodes to text and goes on over
 * lines. A word on the line before or after it is left out. Free out->v.
 */
void view_wrapped_payloads(const struct view *v, struct view_extents *out);

#endif
