/* The files that a skill's text names, and those that it says to run. */
#ifndef TREE_NAMED_H
#define TREE_NAMED_H

#include "scanner/base/buf.h"
#include "scanner/base/table.h"

/* All zeros is empty. */
struct named {
	struct table mentioned, run; /* by the last component */
	struct strings paths;	     /* each word that has a slash */
	struct map roles;	     /* of keywords, by their hashes */
};

/* Takes in a piece of Markdown or a shell script. */
void named_add(struct named *n, struct span text);
void named_release(struct named *n);

/* Both take the last component of a path. */
bool named_mentions(const struct named *n, const char *name);
bool named_runs(const struct named *n, const char *name);

#endif
