/*
 * Edits to an outline, in the layout that its file already has. Each parses
 * the result, and so ends the life of every part. It fails if anything else
 * would then mean something new, and the text must not be saved.
 */
#ifndef SETUP_SPLICE_H
#define SETUP_SPLICE_H

#include "agent/setup/outline.h"
#include "scanner/base/json.h"

/*
 * Adds the items of `more`, an object or an array, at the end of `to`, which
 * is of the same kind or is nothing. `parent` is NULL for the root.
 */
int splice_append(struct outline *o, const struct part *parent,
		  const struct part *to, json_object *more);

/* Takes an item out of `from`, but not the comments around it. */
int splice_remove(struct outline *o, const struct part *from,
		  const struct part *item);

/* Puts text, as it is, in the place of a part's value. */
int splice_replace(struct outline *o, const struct part *part,
		   struct span text);

#endif
