/* A temporary folder that is removed however the program ends. */
#ifndef CHECK_SCRATCH_H
#define CHECK_SCRATCH_H

#include "scanner/base/span.h"

/* Where the folder will be made, if one is needed. It is borrowed. */
void scratch_init(const char *parent);

/* A path in the folder, for the caller to free. Fails with NULL. */
char *scratch_path(const char *name);

/* Both make the folders on the way. */
int scratch_write(const char *path, struct span bytes);
int scratch_link(const char *path, const char *target);

void scratch_remove(void);

#endif
