/* Has each harness load a repository's packs, as if they were installed. */
#ifndef REACH_INSTALLED_H
#define REACH_INSTALLED_H

#include "scanner/reach/reach.h"

/*
 * `files` are the repository's, absolute, and `skills` the folders of the
 * skills that it ships. Call this before anything is judged. Returns false if
 * there is nothing to install.
 */
bool installed_add(struct reach *r, const struct strings *files,
		   const struct strings *skills);

#endif
