/*
 * A search may give no more of a page than its title and its URL, which is too
 * little for the matcher. A line that has that very URL is from that page.
 */
#ifndef ATTRIBUTE_NAMED_PAGES_H
#define ATTRIBUTE_NAMED_PAGES_H

#include "agent/attribute/cite.h"
#include "scanner/match/match.h"

/*
 * Adds a match for each such line and page that has none, and drops those of
 * pages that only have its host. `read` and `texts`
 * both have `n` sources, and the rest is as for match_lines().
 */
void named_pages_match(struct matches *out, const struct citer *citer,
		       const struct source *const *read,
		       const struct match_source *texts, size_t n,
		       match_filter *allowed, void *context);

#endif
