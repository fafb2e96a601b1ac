/* The dashboard and the OpenAPI file, which are built into the program. */
#ifndef SERVE_FILES_H
#define SERVE_FILES_H

#include "scanner/base/span.h"

/* Returns the media type of what is served at this path, or NULL. */
const char *files_find(const char *path, struct span *content);

#endif
