/* Finds the files that an instruction file takes in with @path. */
#ifndef TREE_IMPORTS_H
#define TREE_IMPORTS_H

#include "scanner/base/buf.h"

/* The largest instruction file that is read for its imports or routes. */
#define INSTRUCTIONS_MAX (4 * MIB)

/*
 * Adds the absolute paths that the Markdown may import, whether or not they
 * exist: the first `most`, and each spelling once. Relative ones start beside
 * `file`.
 */
void imports_find(struct span text, const char *file, size_t most,
		  struct strings *out);

#endif
