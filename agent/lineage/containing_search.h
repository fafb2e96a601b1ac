/* Finds the files, and the items, that hold the text of `--containing`. */
#ifndef LINEAGE_CONTAINING_SEARCH_H
#define LINEAGE_CONTAINING_SEARCH_H

#include "agent/lineage/descendants.h"
#include "agent/search/file_search.h"

/* Does a file of the version match in a way that has no lines to take out? */
bool containing_whole_file(struct file_searcher *searcher,
			   const struct version_view *view, size_t file);

/*
 * After descendants_find(): lists the items that hold or held the text, by
 * paths of no hops. That reads every stored file, unless they are listed
 * already, or the source is of another kind. `searcher` may be NULL.
 */
void containing_find_holders(struct descendants *d,
			     struct file_searcher *searcher);

#endif
