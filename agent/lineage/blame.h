/* The origins of every line of one file. */
#ifndef LINEAGE_BLAME_H
#define LINEAGE_BLAME_H

#include "agent/lineage/limits.h"
#include "scanner/text/diff.h"

struct blamed {
	struct span text; /* without its line end */
	int64_t version;
	struct origins origins;
};

/* It borrows from the lineage. */
struct blame {
	VEC(struct blamed) lines;
	struct buf content;
	struct lines split;
	struct limits_met limits;
};

/* `file` is of the page's tree. Release the result either way. */
int blame_file(struct blame *b, struct lineage *l,
	       const struct version_view *page, const struct tree_file *file);
void blame_release(struct blame *b);

#endif
