/* The forms in which search tools and MCP servers name the pages they quote. */
#ifndef SOURCE_ANSWER_PAGES_H
#define SOURCE_ANSWER_PAGES_H

#include "scanner/base/json.h"
#include "scanner/source/part.h"

/*
 * Adds a part for each page, and adds all other text to `rest`. `data`, unless
 * it is NULL, is the answer as JSON. A file on this machine is never a page.
 * With `search`, a link on a line of its own is a result.
 */
void cut_pages(struct answer_parts *out, bool search, struct span text,
	       json_object *data, struct buf *rest);

#endif
