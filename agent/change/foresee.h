/* What will be on the disk once the steps planned so far have been taken. */
#ifndef CHANGE_FORESEE_H
#define CHANGE_FORESEE_H

#include "agent/store/operation.h"

/* The file or link that a step will write at a real path, or NULL. */
const struct tree_file *foresee_file(const struct operation *op,
				     const char *path);

/*
 * As path_real_dangling(), with the links that the steps will make. The caller
 * frees the result.
 */
char *foresee_real_path(const struct operation *op, const char *path);

#endif
