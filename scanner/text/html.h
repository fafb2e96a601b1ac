/* Just enough HTML to see the words of a page as its reader did. */
#ifndef TEXT_HTML_H
#define TEXT_HTML_H

#include "scanner/base/buf.h"

struct html_tag {
	size_t length;
	bool is_inline;		/* does not end a sentence */
	struct span attributes; /* with the tag's name; empty if none */
};

/*
 * Does `s` start with an HTML tag? A placeholder such as <name> is no tag. An
 * escaped &lt;input&gt; counts, because copying the page's text unescapes it.
 */
bool html_tag(struct span s, struct html_tag *tag);

/* Decodes the entity at the start of `s`. Returns its length, or 0. */
size_t html_entity(struct span s, struct buf *out);

#endif
