/* Just enough HTML to see the words of a page as its reader did. */
#ifndef TEXT_HTML_H
#define TEXT_HTML_H

#include "scanner/base/buf.h"

struct html_tag {
	size_t length;
	bool is_inline;		/* the text runs on through it */
	struct span attributes; /* the name too; empty if it has none */
};

/*
 * Does `s` start with an HTML tag? Placeholders such as <name> are not. A bare
 * &lt;input&gt; is, because it becomes one when the page's text is copied.
 */
bool html_tag(struct span s, struct html_tag *tag);

/* Decodes the entity at the start of `s`. Returns its length, or 0. */
size_t html_entity(struct span s, struct buf *out);

#endif
