/*
 * A search's answer that lists its pages, and sums them up in prose. A passage
 * that names a listed page is taken to be from that page.
 */
#ifndef SOURCE_ANSWER_SUMMARY_H
#define SOURCE_ANSWER_SUMMARY_H

#include "scanner/source/part.h"

/* Adds a part for each listed page, and adds all other text to `rest`. */
void cut_summary(struct answer_parts *out, bool search, struct span text,
		 struct buf *rest);

/* Has the text a line of "Links: " and a JSON array? */
bool has_link_list(struct span text);

/* Is all of the text a URL, of something that is no file on this machine? */
bool is_page(struct span text);

/* Is the line a rule that is too long to be a page's own Markdown? */
bool is_rule(struct span line);

/* A line without white space around it, and without any "- " or "1. ". */
struct span strip_bullet(struct span line);

#endif
