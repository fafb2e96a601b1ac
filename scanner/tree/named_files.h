/* Finds the files that a skill's text names, and those that it says to run. */
#ifndef TREE_NAMED_FILES_H
#define TREE_NAMED_FILES_H

#include "scanner/base/buf.h"
#include "scanner/base/table.h"

/* All zeros is empty. */
struct named_files {
	struct table mentioned, run; /* sets of base names */
	struct strings paths;	     /* each word that has a slash */
	struct map roles;	     /* from a keyword's hash to its roles */
};

/* Reads a piece of Markdown or a shell script. */
void named_files_add(struct named_files *n, struct span text);
void named_files_release(struct named_files *n);

/* Does the text mention, or say to run, a file with this base name? */
bool named_files_has(const struct named_files *n, const char *name);
bool named_files_runs(const struct named_files *n, const char *name);

#endif
